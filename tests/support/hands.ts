import type { Page } from "@playwright/test";
import { expect } from "./browser";

export const screenOf = (page: Page) => page.getByRole("application", { name: "Phone screen" });

export async function takeControl(page: Page, phone: string): Promise<void> {
  await page.goto("/");
  await page.getByRole("link", { name: phone, exact: true }).click();
  await page.getByRole("button", { name: "Take control" }).click();
  await expect(screenOf(page)).toBeVisible();
}

/** Where an element is in the window, found as a person would: the inspector boxes it on the screen. */
export async function placeOf(page: Page, name: string | RegExp) {
  await expect(screenOf(page)).not.toHaveClass(/cursor-progress/);
  const row = page.getByRole("list", { name: "On screen" }).getByRole("button", { name, exact: true }).first();
  await row.click();
  await expect(row).toHaveAttribute("aria-pressed", "true");
  const box = await screenOf(page).locator("div").first().boundingBox();
  if (!box) throw new Error(`${name} is not boxed on the screen`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2, height: box.height };
}

/** Does something that sends one gesture, and gives that gesture's entry in the log. */
export async function gesture(page: Page, act: () => Promise<unknown>) {
  const log = page.getByRole("list", { name: "Gestures" }).getByRole("listitem");
  const before = await log.count();
  await act();
  await expect(log).toHaveCount(before + 1);
  return log.first();
}

export async function click(page: Page, name: string | RegExp) {
  const { x, y } = await placeOf(page, name);
  return gesture(page, () => page.mouse.click(x, y));
}
