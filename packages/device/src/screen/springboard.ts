import { area } from "./geometry";
import { inStatusBar, nameOf } from "./roles";
import type { Screen } from "./screen";
import { closest, type UiNode } from "./tree";

export const SPRINGBOARD = "com.apple.springboard";

const HOME_MIN_ICONS = 4;
const LOCK_CLOCK_MIN_HEIGHT = 50;
const LOCK_ID = /CoverSheet|lock-?screen|^proud-lock$|^Passcode field$/i;
const LOCK_TEXT = /^(Enter Passcode|Swipe up to (open|unlock)|Press Home to (open|unlock))$/i;
const OVERLAY_ID = /AppSwitcher|^card:|Control ?Cent(er|re)|Spotlight(View|SearchField)|^dewey-search-field$/i;

function isIcon(node: UiNode): boolean {
  return node.type === "Icon" && node.label !== null;
}

/** SpringBoard's name is one blank. JSON trees carry no bundle id. */
export function isSpringBoard(screen: Screen): boolean {
  return ["", "SpringBoard"].includes(screen.appName) || screen.nodes.filter(isIcon).length >= HOME_MIN_ICONS;
}

export function shownIcons(screen: Screen): UiNode[] {
  return screen.nodes.filter((node) => isIcon(node) && screen.shows(node));
}

/** With the display off its texts are marked hidden, and so may its window be. */
export function isLockScreen(screen: Screen): boolean {
  if (!isSpringBoard(screen)) return false;
  const markers = screen.nodes.filter((node) => LOCK_ID.test(node.id ?? node.label ?? ""));
  if (markers.some((node) => screen.isLive(node))) return true;
  if (markers.length > 0 && !screen.texts().some((node) => screen.shows(node))) return true;
  if (shownIcons(screen).length > 0) return false;
  // In any language: no icons even behind it, and the time in large type.
  const largeClock = ({ label, rect }: UiNode): boolean =>
    /^\d{1,2}[:.]\d\d\b/.test(label ?? "") && (rect?.height ?? 0) >= LOCK_CLOCK_MIN_HEIGHT;
  return (
    screen.nodes.some(({ label }) => LOCK_TEXT.test(label ?? "")) ||
    (!screen.nodes.some(isIcon) && screen.nodes.some(largeClock))
  );
}

/** The title of an alert that iOS raised by itself. One that an app asked for names the app, in quotes. */
export function systemAlert(screen: Screen): string | null {
  const title = screen.popup && isSpringBoard(screen) ? (nameOf(screen.popup) ?? "") : null;
  return title === null || /[“"«„「].+[”"»“」]|\b(allow|would like)\b/i.test(title) ? null : title;
}

/** What SpringBoard shows in place of the home screen, or over it. Null when the home screen itself shows. */
export function overHome(screen: Screen): string | null {
  if (isLockScreen(screen)) return "the lock screen";
  if (screen.popup) return `the alert ${JSON.stringify(nameOf(screen.popup) ?? "")}`;
  if (screen.keyboard) return "a keyboard";
  const icons = shownIcons(screen);
  const lastIcon = icons.at(-1);
  const overlay = screen.nodes.find((node) => {
    if (!screen.isLive(node) || closest(node, isIcon) || inStatusBar(node) || !node.parent) return false;
    if (OVERLAY_ID.test(node.id ?? node.label ?? "")) return true;
    const large = area(node.rect) > area(screen.bounds) / 4;
    return large && node.label !== null && node.order > (lastIcon?.end ?? 0) && node.visible !== false;
  });
  if (overlay) return JSON.stringify(overlay.label ?? overlay.id);
  return icons.length < HOME_MIN_ICONS ? `only ${icons.length} app icons` : null;
}
