// Makes the README's picture from a real run: the timer job on a virtual iPhone whose Start button does nothing.
import { join } from "node:path";
import sharp from "sharp";
import { expect, expectResult, joinWithLink, launchBrowser, newPage, queueSaved } from "../support/browser";
import { ROOT } from "../support/process";
import { startStack } from "../support/stack";

const FILE = join(ROOT, "docs/timeline.png");

const stack = await startStack({ pages: true, examples: true, phones: { "rack2-07": { latency: "real" } } });
const browser = await launchBrowser();
try {
  const page = await newPage(browser, stack.dashboard.url, {
    deviceScaleFactor: 1.5,
    viewport: { width: 1440, height: 868 },
  });
  await joinWithLink(page, stack.dashboard.setupLink);
  await queueSaved(page, "Twenty-minute timer");
  await expectResult(page, "Passed");
  stack.iphone.faults.add("dead_button");
  await queueSaved(page, "Twenty-minute timer");
  await expectResult(page, "Failed");
  await page.mouse.move(0, 0);
  await expect(page.getByRole("region", { name: "Witness" })).toContainText("nothing changed");
  await expect(page.getByRole("region", { name: "Filmstrip" }).locator("button:empty:not([title])")).toHaveCount(0);
  await expect.poll(() => page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")).toBe(true);
  await sharp(await page.screenshot())
    .png({ palette: true })
    .toFile(FILE);
  console.log(`Wrote ${FILE}`);
} finally {
  await browser.close();
  await stack.close();
}
