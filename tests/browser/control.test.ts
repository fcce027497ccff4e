import type { Browser, Page } from "@playwright/test";
import { afterAll, beforeAll, describe, it } from "vitest";
import {
  expect,
  expectResult,
  hasBrowser,
  joinWithLink,
  newPage,
  openAsAdmin,
  pageFaults,
  queueSaved,
} from "../support/browser";
import { click, gesture, placeOf, screenOf, takeControl } from "../support/hands";
import { type Stack, startStack } from "../support/stack";

describe.runIf(hasBrowser())("a phone in someone's hands", { timeout: 180_000 }, () => {
  let stack: Stack;
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    // Another seed is another size of screen, with its icons elsewhere.
    stack = await startStack({ pages: true, phones: { desk: { scale: 1 }, other: { scale: 1, seed: 3 } } });
    ({ browser, page } = await openAsAdmin(stack.dashboard));
  });
  afterAll(async () => {
    await browser?.close();
    await stack?.close();
  });

  async function release() {
    await page.getByRole("button", { name: "Release" }).click();
    await expect(page.getByText("Control has ended")).toBeVisible();
  }

  it("sets an alarm by hand, and the job saved from that sets it on another phone", async () => {
    await takeControl(page, "desk");
    await expect(await click(page, "Icon Clock")).toContainText("Verified");
    await expect(await click(page, /^Button Alarms/)).toContainText("Verified");
    await expect(await click(page, "Button Add")).toContainText("Verified");
    const hours = await placeOf(page, /^PickerWheel .*clock/);
    await expect(await gesture(page, () => page.mouse.click(hours.x, hours.y + hours.height * 0.2))).toContainText(
      "Verified",
    );
    await placeOf(page, /^PickerWheel .*minutes/);
    await page.getByLabel("Wheel value").fill("45");
    await expect(await gesture(page, () => page.keyboard.press("Enter"))).toContainText("Verified");
    await expect(await click(page, "Button Save")).toContainText("Verified");
    const { alarms } = stack.iphone.record;
    expect(alarms).toEqual([expect.stringMatching(/:45$/)]);

    await page.getByRole("button", { name: "Save as job" }).click();
    await expect(page.getByLabel("Job file")).toContainText(
      /open_app.*tap: \{ text: Add, expect: .*set_picker.*set_picker.*text: Save/s,
    );
    await expect(page.getByLabel("Job file")).not.toContainText("point");
    await page.getByLabel("Name", { exact: true }).fill("Set an alarm");
    await page.getByRole("button", { name: "Save job" }).click();
    await release();
    await queueSaved(page, "Set an alarm", "other");
    await expectResult(page, "Passed");
    expect(stack.iphones.other?.record.alarms).toEqual(alarms);
  });

  it("says when a tap did nothing, takes keys and the wheel, and shows others who has it", async () => {
    const watcher = await newPage(browser, stack.dashboard.url);
    const { url } = await stack.dashboard.trpc.team.invite.mutate({ role: "viewer" });
    await joinWithLink(watcher, url, { name: "Viewer", email: "viewer@example.com", password: "another password" });
    await takeControl(page, "desk");
    await expect(watcher.getByRole("article", { name: "desk" })).toContainText("Admin has control");
    await watcher.getByRole("link", { name: "desk", exact: true }).click();
    await expect(watcher.getByRole("img", { name: "Live screen of desk" })).toBeVisible();
    await expect(watcher.getByRole("button", { name: /Take control|Queue a run/ })).toHaveCount(0);
    await watcher.close();

    await page.getByLabel("App, bundle id or URL").fill("com.example.lab");
    await gesture(page, () => page.keyboard.press("Enter"));
    await click(page, /Checkout$/);
    await expect(await click(page, "Button Place order")).toContainText(/Diverged.*answered 200.*nothing changed/s);
    await expect(page.getByRole("figure", { name: "Target" })).toHaveText('- tap: "Place order"');
    expect(stack.iphone.record.touches.filter(({ target }) => target === "Place order")).toHaveLength(1);

    const back = page.getByRole("button", { name: "Back", exact: true });
    await gesture(page, () => back.click());
    await click(page, /Long list$/);
    await screenOf(page).hover();
    await expect(await gesture(page, () => page.mouse.wheel(0, 300))).toContainText(/scroll down.*Verified/s);
    await gesture(page, () => back.click());
    await click(page, /Sign in$/);
    await click(page, "TextField Email");
    await expect(screenOf(page)).not.toHaveClass(/cursor-progress/);
    await page.keyboard.type("me@example.com");
    await expect.poll(() => stack.iphone.record.fields.Email).toBe("me@example.com");
    await expect(await gesture(page, () => page.getByRole("button", { name: "Home" }).click())).toBeVisible();
    await release();
    expect(stack.iphone.record.app).toBe("com.apple.springboard");
    expect(pageFaults(page)).toEqual([]);
  });
});
