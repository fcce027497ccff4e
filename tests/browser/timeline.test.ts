import { pathToFileURL } from "node:url";
import type { Browser, Page } from "@playwright/test";
import { afterAll, beforeAll, describe, it } from "vitest";
import {
  expect,
  expectResult,
  goTo,
  hasBrowser,
  newPage,
  openAsAdmin,
  pageFaults,
  usabilityProblems,
} from "../support/browser";
import { type Stack, startStack } from "../support/stack";

const TIMER = `name: Timer
setup: [{ terminate: com.apple.mobiletimer }]
steps:
  - open_app: Clock
  - tap: Timers
  - set_picker: { wheel: 1, value: 20 min }
  - tap: { text: Start, expect: Pause, timeout_seconds: 2 }
checks: [{ expect: Pause }]`;

describe.runIf(hasBrowser())("a failed run's timeline", () => {
  let stack: Stack;
  let browser: Browser;
  let page: Page;
  const ids = { passed: "", failed: "" };
  const current = () => page.getByRole("list", { name: "Steps" }).locator("[aria-current=step]");

  beforeAll(async () => {
    stack = await startStack({
      pages: true,
      phones: { desk: { scale: 1 }, broken: { scale: 1, faults: ["dead_button"] } },
    });
    ids.passed = (await stack.dashboard.queue(TIMER, { phone: "desk" })).id;
    ids.failed = (await stack.dashboard.queue(TIMER, { phone: "broken" })).id;
    ({ browser, page } = await openAsAdmin(stack.dashboard));
    await Promise.all(Object.values(ids).map((id) => stack.dashboard.finished(id)));
  });
  afterAll(async () => {
    const faults = pageFaults(page);
    await browser?.close();
    await stack?.close();
    expect(faults).toEqual([]);
  });

  it("opens from its alert on the step that diverged, and compares with the last pass", async () => {
    await goTo(page, "Alerts");
    await page.getByRole("button", { name: "Acknowledge" }).click();
    await expect(page.getByText("acknowledged by Admin")).toBeVisible();
    await page.getByRole("link", { name: "Open step 5" }).click();
    await expect(page.getByRole("main").getByRole("alert")).toContainText('Step 5:tap "Start" changed nothing');
    await expect(current()).toContainText('tap "Start"');
    await expect(page.getByRole("button", { name: /^Rig: / })).toBeVisible();

    await page.getByRole("button", { name: "Compare with last pass" }).click();
    await expect(current()).toContainText(/tap "Start".*differs/);
    await expect(page.getByRole("link", { name: "the last pass" })).toHaveAttribute("href", `/runs/${ids.passed}`);
    await expect(page.getByRole("region", { name: "This run" })).toContainText(
      /Diverged.*Only on this screen:.*Start/s,
    );
    await expect(page.getByRole("region", { name: "Last pass" })).toContainText(
      /Verified.*Only on this screen:.*Pause/s,
    );
    expect(await usabilityProblems(page)).toEqual([]);
    await page.goBack();
    await expect(page.getByRole("region", { name: "Filmstrip" })).toBeVisible();
  });

  it("is read from the keyboard, with each state in its address", async () => {
    await page.goto(`/runs/${ids.failed}`);
    await expect(current()).toContainText('tap "Start"');
    await page.keyboard.press("ArrowUp");
    await expect(current()).toContainText("set_picker");
    await page.keyboard.press("ArrowRight");
    await expect(page.getByText(/^Write 1 of \d/)).toBeVisible();
    await page.keyboard.press("t");
    await expect(page).toHaveURL(/step=4&write=1&tab=log/);
    await page.reload();
    await expect(page.getByRole("list", { name: "Call log" })).toContainText(/send.*claim.*the wheel reads "20 min"/s);
    await page.keyboard.press("f");
    await expect(current()).toContainText('tap "Start"');
    await page.keyboard.press("t");
    await expect(page.getByRole("list", { name: "Elements" })).toContainText("Start");
    await page.keyboard.press("?");
    await expect(page.getByRole("dialog")).toContainText("Next failure");
    await page.keyboard.press("Escape");
    await page.keyboard.press("j");
    await expectResult(page, "Passed");
    await expect(page.getByText("This step sent nothing to the phone")).toBeVisible();
    await page.keyboard.press("k");
    await expectResult(page, "Failed");
  });

  it("takes notes, and downloads as one file that opens with no network", async () => {
    await page.goto(`/runs/${ids.failed}`);
    await page.getByLabel("New note").fill("Start is dead on <this> phone");
    await page.getByRole("button", { name: "Add note" }).click();
    await expect(page.getByRole("region", { name: "Notes" }).getByRole("listitem")).toContainText("Start is dead");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Download" }).click(),
    ]);
    const path = `${stack.dashboard.data}/${download.suggestedFilename()}`;
    await download.saveAs(path);

    const alone = await newPage(browser, "http://127.0.0.1:1", { offline: true });
    const asked: string[] = [];
    alone.on("request", (request) => asked.push(request.url()));
    await alone.goto(pathToFileURL(path).href);
    await expect(alone.getByRole("heading", { level: 1 })).toHaveText("Failed Timer");
    await expect(alone.getByText("Start is dead on <this> phone")).toBeVisible();
    await expect(alone.locator("details[open]")).toContainText(/tap "Start".*answered 200.*nothing changed/s);
    const picture = await alone.getByRole("img", { name: "After" }).locator("use").getAttribute("href");
    await expect(alone.locator(picture ?? "")).toHaveAttribute("href", /^data:image\/webp;base64,UklGR/);
    expect(asked.filter((url) => !/^(file|data):/.test(url))).toEqual([]);
    expect(await usabilityProblems(alone)).toEqual([]);
    await alone.close();
  });

  it("says when its evidence has expired, and shows no other screenshot in its place", async () => {
    const expired = { error: { code: "expired", message: "Retention removed this evidence on 2026-01-31." } };
    await page.route("**/api/evidence/*", (route) => route.fulfill({ status: 410, json: expired }));
    await page.goto(`/runs/${ids.failed}`);
    const screens = page.getByRole("region", { name: "Screenshots" });
    await expect(screens.getByText(expired.error.message)).toHaveCount(2);
    await expect(screens.locator("img")).toHaveCount(0);
    await page.unrouteAll();
  });
});
