import { describe, it, onTestFinished } from "vitest";
import {
  expect,
  expectResult,
  goTo,
  hasBrowser,
  loaded,
  newPage,
  openAsAdmin,
  pageFaults,
  queueSaved,
  signIn,
} from "../support/browser";
import { hasPostgres } from "../support/postgres";
import { example, startStack } from "../support/stack";

const DATABASES = hasPostgres() ? (["embedded", "postgres"] as const) : (["embedded"] as const);

describe.runIf(hasBrowser()).each(DATABASES)("the dashboard on the %s database", (database) => {
  it("runs a job, explains a divergence, blames a wedged rig, and keeps it all over a restart", async () => {
    const stack = await startStack({ database, pages: true, examples: true, phones: { desk: { scale: 1 } } });
    onTestFinished(stack.close);
    const { dashboard, iphone } = stack;
    const { browser } = await openAsAdmin(dashboard);
    onTestFinished(() => browser.close());

    const page = await newPage(browser, dashboard.url);
    await page.goto("/jobs");
    await signIn(page);
    await expect(page.getByRole("heading", { name: "Jobs", level: 1 })).toBeVisible();
    await queueSaved(page, "Twenty-minute timer");
    await expectResult(page, "Passed");
    expect(iphone.record.timers).toEqual([1200]);

    const deadButton = example("dead-button").replace(
      "tap: Place order",
      "tap: { text: Place order, timeout_seconds: 1 }",
    );
    await goTo(page, "Queue");
    await page.getByRole("button", { name: "Queue a run" }).click();
    await page.getByRole("radio", { name: "Paste a job" }).click();
    await page.getByLabel("Job file").fill(deadButton);
    await page.getByRole("button", { name: "Queue the run" }).click();
    await expectResult(page, "Failed");
    await goTo(page, "Alerts");
    await page.getByRole("link", { name: "Open step 4" }).click();
    await expect(page.getByRole("region", { name: "Claim" })).toContainText("answered 200");
    await expect(page.getByRole("region", { name: "Witness" })).toContainText("nothing changed");
    expect(iphone.record.touches.filter(({ target }) => target === "Place order")).toHaveLength(1);

    iphone.on("request", ({ path }) => path.endsWith("/tap") && iphone.faults.add("input_wedged"));
    await page.getByRole("button", { name: "Run again…" }).click();
    await expect(page.getByRole("dialog")).toContainText('tap "Place order"');
    await page.getByRole("button", { name: "Run again", exact: true }).click();
    await expectResult(page, "Rig fault");
    await queueSaved(page, "Write a note");
    await expect(page.getByText(/Waiting for desk, which is .*input_wedged/)).toBeVisible();
    await page.getByRole("button", { name: "Cancel…" }).click();
    await page.getByRole("button", { name: "Cancel the run" }).click();
    await expectResult(page, "Cancelled");

    await goTo(page, "History");
    await loaded(page);
    await dashboard.stop();
    await expect(page.getByText(/Reconnecting\. Last update \d\d:\d\d:\d\d/)).toBeVisible();
    await expect(page.getByRole("table", { name: "Runs" })).toContainText("Twenty-minute timer");
    await dashboard.start();
    await expect(page.getByText("Reconnecting")).toBeHidden();
    await page.reload();
    await expect(page.locator("tbody td:first-child")).toHaveText(["Cancelled", "Rig fault", "Failed", "Passed"]);
    await page.getByLabel("Outcome").selectOption("passed");
    await expect(page.locator("tbody tr")).toHaveCount(1);
    await page.getByRole("link", { name: "Twenty-minute timer" }).click();
    await expect(page.getByRole("img", { name: /^After/ })).not.toHaveJSProperty("naturalWidth", 0);
    await page.goBack();
    await expect(page.getByLabel("Outcome")).toHaveValue("passed");
    expect(pageFaults(page)).toEqual([]);
  }, 240_000);
});
