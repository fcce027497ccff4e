import { quote } from "@truetap/protocol";
import { SPRINGBOARD } from "../screen/springboard";
import { fold } from "../screen/text";
import type { Reading } from "./conditions";
import type { StepContext } from "./context";

const BUNDLE_ID = /^[A-Za-z0-9-]+(\.[A-Za-z0-9_-]+)+$/;

const APPLE_APPS = new Map(
  Object.entries({
    "app store": "AppStore",
    books: "iBooks",
    calculator: "calculator",
    calendar: "mobilecal",
    camera: "camera",
    clock: "mobiletimer",
    compass: "compass",
    contacts: "MobileAddressBook",
    facetime: "facetime",
    files: "DocumentsApp",
    "find my": "findmy",
    fitness: "Fitness",
    freeform: "freeform",
    health: "Health",
    home: "Home",
    journal: "journal",
    magnifier: "Magnifier",
    mail: "mobilemail",
    maps: "Maps",
    measure: "measure",
    messages: "MobileSMS",
    music: "Music",
    news: "news",
    notes: "mobilenotes",
    passwords: "Passwords",
    phone: "mobilephone",
    photos: "mobileslideshow",
    podcasts: "podcasts",
    reminders: "reminders",
    safari: "mobilesafari",
    settings: "Preferences",
    shortcuts: "shortcuts",
    springboard: "springboard",
    stocks: "stocks",
    testflight: "TestFlight",
    tips: "tips",
    translate: "Translate",
    tv: "tv",
    "voice memos": "VoiceMemos",
    wallet: "Passbook",
    watch: "Bridge",
    weather: "weather",
  }).map(([name, suffix]) => [name, `com.apple.${suffix}`]),
);

/** The runner may take an id in another letter case for another app, which is never running. */
function spelledAsKnown({ run }: StepContext, bundleId: string): string {
  const known = [run.opened, ...run.appIds.values(), ...APPLE_APPS.values()];
  return known.find((id) => id?.toLowerCase() === bundleId.toLowerCase()) ?? bundleId;
}

/** The bundle id of a name, from the installed-app list and then Apple's own apps. Null when only an icon could tell. */
export async function resolveApp(step: StepContext, app: string): Promise<string | null> {
  const known = step.run.appIds.get(app);
  // "Booking.com" is a name, and "com.example" an id.
  if (known || (BUNDLE_ID.test(app) && /^[a-z]|\..*\./.test(app))) return known ?? spelledAsKnown(step, app);
  // A list that cannot be had is no reason to stop, since the table or the icon may still name the app.
  const installed = (await step.phone.apps?.list().catch(() => null)) ?? [];
  const listed = installed.find(({ name, bundleId }) => fold(name) === fold(app) || bundleId === app);
  const bundleId = listed?.bundleId ?? APPLE_APPS.get(fold(app)) ?? null;
  if (bundleId) step.run.appIds.set(app, bundleId);
  return bundleId;
}

export async function isInFront(step: StepContext, app: string): Promise<Reading> {
  const bundleId = await resolveApp(step, app);
  const front = await step.sight.activeApp();
  if (front === null) return { holds: null, saw: "the runner could not tell which app is in front" };
  const saw = `${front} is in front`;
  if (bundleId) return { holds: front.toLowerCase() === bundleId.toLowerCase(), saw };
  const screen = await step.sight.tryRead();
  // The name may be misspelt, or the app may call itself by another.
  const doubt = `${saw}, and no app is known by the name ${quote(app)}; give its bundle id`;
  return { holds: screen && fold(screen.appName) === fold(app), saw, doubt };
}

/** Whether the app that the run opened, and has not left, is gone from under it. Asked only while SpringBoard shows. */
export async function hasQuit({ run, phone }: StepContext): Promise<boolean> {
  if (run.opened === null || run.opened === SPRINGBOARD) return false;
  // With no session the run has sent nothing, so it was not the run that left the app.
  return !phone.session.held || (await phone.session.appState(run.opened)) === "not_running";
}
