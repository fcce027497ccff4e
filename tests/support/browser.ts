import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { type Browser, type BrowserContextOptions, chromium, expect as eager, type Page } from "@playwright/test";
import { needs } from "./needs";

const PATIENCE_MS = 30_000;
// The shell draws the same pages with a third less CPU.
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

const ADMIN = { name: "Admin", email: "admin@example.com", password: "a password for tests" };

/** Playwright's `expect`, patient enough for a loaded machine. */
export const expect = eager.configure({ timeout: PATIENCE_MS });

function findBrowser(): string | undefined {
  const onPath = NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name)));
  return [process.env.TRUETAP_CHROMIUM ?? "", chromium.executablePath(), MAC_CHROME, ...onPath].find(existsSync);
}

export function hasBrowser(): boolean {
  return needs("Chromium", findBrowser(), "install Chrome or Chromium, or set TRUETAP_CHROMIUM to one");
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: findBrowser() });
}

const faults = new WeakMap<Page, string[]>();

/** A page with cookies of its own, as a second person's browser would be. `page.goto` takes paths. */
export async function newPage(browser: Browser, baseURL: string, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({
    baseURL,
    viewport: { width: 1440, height: 900 },
    locale: "en-GB",
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const seen: string[] = [];
  faults.set(page, seen);
  page.on("pageerror", (error) => seen.push(`Uncaught: ${error.message}`));
  page.on("console", (message) => message.text().includes("Content Security Policy") && seen.push(message.text()));
  page.on("dialog", (dialog) => {
    seen.push(`A script opened a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  return page;
}

/** Uncaught errors, breaches of the content security policy and script dialogs, since the page was opened. */
export function pageFaults(page: Page): string[] {
  return faults.get(page) ?? [];
}

/** Makes an account from a first-admin or invitation link, and ends signed in on the fleet page. */
export async function joinWithLink(page: Page, link: string | null, person = ADMIN): Promise<void> {
  await page.goto(link ?? "/join");
  await page.getByLabel("Name").fill(person.name);
  await page.getByLabel("Email").fill(person.email);
  await page.getByLabel("Password").fill(person.password);
  await page.getByRole("button", { name: "Create account" }).click();
  await expect(page.getByRole("heading", { name: "Fleet", level: 1 })).toBeVisible();
}

/** Fills in the sign-in page that is showing. */
export async function signIn(page: Page, { email, password } = ADMIN): Promise<void> {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

/** Resolves once the page has its heading and no skeleton is left. */
export async function loaded(page: Page): Promise<void> {
  await expect(page.locator("h1")).toBeAttached();
  await expect(page.locator("[data-skeleton]")).toHaveCount(0);
}

/** What axe finds serious or critical in light and in dark, and whether the page spills sideways at 390 px. */
export async function usabilityProblems(page: Page): Promise<string[]> {
  const problems: string[] = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode();
    // Only colours differ between the themes.
    const { violations } = await (colorScheme === "dark"
      ? axe.withRules(["color-contrast", "link-in-text-block"])
      : axe
    ).analyze();
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical")
        problems.push(`${colorScheme}: ${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
    }
  }
  const viewport = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 844 });
  const width = await page.evaluate<number>(
    "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(document.documentElement.scrollWidth))))",
  );
  if (width > 390) problems.push(`${width} px wide in a 390 px window`);
  if (viewport) await page.setViewportSize(viewport);
  return problems;
}

/** A browser for one test file, and a page in it that is signed in as the dashboard's first admin. */
export async function openAsAdmin(dashboard: { url: string; setupLink: string | null }) {
  const browser = await launchBrowser();
  const page = await newPage(browser, dashboard.url);
  await joinWithLink(page, dashboard.setupLink);
  return { browser, page };
}

/** Follows a link of the main navigation. */
export async function goTo(page: Page, name: string): Promise<void> {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { name, level: 1, exact: true })).toBeVisible();
}

/** Fills in the run form from the queue's page, and ends on the new run's. */
export async function queueSaved(page: Page, job: string, phone?: string): Promise<void> {
  await goTo(page, "Queue");
  await page.getByRole("button", { name: "Queue a run" }).click();
  await page.getByLabel("Jobs", { exact: true }).selectOption({ label: job });
  if (phone) await page.getByLabel("Phones", { exact: true }).selectOption({ label: phone });
  await page.getByRole("button", { name: "Queue the run" }).click();
  await page.waitForURL(/\/runs\/r_/);
}

export async function expectResult(page: Page, word: string): Promise<void> {
  await expect(page.getByRole("status", { name: "Result" })).toHaveText(word, { timeout: 3 * PATIENCE_MS });
}
