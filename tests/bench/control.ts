// From a click in Chromium to the frame that shows its effect, on a virtual iPhone that answers at once.
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { BUNDLES, VirtualIphone } from "@truetap/virtual-iphone";
import { expect, openAsAdmin } from "../support/browser";
import { gesture, placeOf, takeControl } from "../support/hands";
import { startHost } from "../support/stack";
import { onBench, percentile, spread, verdict } from "./support";

const BAR_MS = 250;
const clicks = Number(parseArgs({ options: { clicks: { type: "string", default: "30" } } }).values.clicks);

/** Runs in the page. It times each release of the pointer to the first paint of a frame unlike the one before it. */
const STOPWATCH = `{
  const draw = CanvasRenderingContext2D.prototype.drawImage;
  const small = new OffscreenCanvas(40, 80).getContext("2d", { willReadFrequently: true });
  let shown, click;
  window.timings = [];
  addEventListener("pointerup", ({ target, timeStamp }) => {
    if (target.role === "application") click = { at: timeStamp, shown };
  }, true);
  CanvasRenderingContext2D.prototype.drawImage = function (image, ...rest) {
    draw.call(this, image, ...rest);
    small.drawImage(image, 0, 0, 40, 80);
    shown = small.getImageData(0, 0, 40, 80).data;
    if (!click || shown.filter((value, place) => Math.abs(value - click.shown[place]) > 24).length < 150) return;
    const { at } = click;
    click = null;
    requestAnimationFrame(() => timings.push(performance.now() - at));
  };
}`;

await onBench(
  async ({ dashboard }) => {
    const iphones = { stream: new VirtualIphone(), screenshots: new VirtualIphone() };
    const [streamed, polled] = await Promise.all([iphones.stream.listen(), iphones.screenshots.listen()]);
    const agentArgs = [
      `--wda=stream=${streamed.url}`,
      `--stream=stream=${streamed.mjpegUrl}`,
      `--wda=screenshots=${polled.url}`,
    ];
    const host = await startHost(dashboard, { phones: {}, agentArgs });
    const { browser, page } = await openAsAdmin(dashboard);
    try {
      await page.addInitScript(STOPWATCH);
      for (const [path, iphone] of Object.entries(iphones)) {
        await dashboard.phoneIs(path, "ready");
        iphone.open(BUNDLES.settings);
        await takeControl(page, path);
        for (let click = 0; click < clicks; click++) {
          const { x, y } = await placeOf(page, click % 2 ? "Button Settings" : /^\w+ General$/);
          await expect(await gesture(page, () => page.mouse.click(x, y))).toContainText("Verified");
          await expect.poll(() => page.evaluate("timings.length")).toBe(click + 1);
          assert.equal(iphone.record.screen, click % 2 ? "Settings" : "General");
        }
        const timings = await page.evaluate<number[]>("timings");
        const figure = `Click to new frame, from the ${path}: ${spread(timings, 0)} ms over ${timings.length} clicks`;
        verdict(figure, `${BAR_MS} ms at the median`, percentile(timings, 0.5) < BAR_MS);
        await page.getByRole("button", { name: "Release" }).click();
      }
    } finally {
      await browser.close();
      await host.close();
      await Promise.all([streamed.close(), polled.close()]);
    }
  },
  { pages: true },
);
