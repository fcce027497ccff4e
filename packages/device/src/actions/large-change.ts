import { quote, type Rect } from "@truetap/protocol";
import { boundsOf, type Item, itemsOf, replacedBetween, sameSpot, withoutDigits } from "../screen/changes";
import { follow } from "../screen/controls";
import { intersect } from "../screen/geometry";
import { isOn, isSwitch, nameOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import type { UiNode } from "../screen/tree";
import { rowsLost } from "../screen/whole";
import type { Sight } from "./sight";

/** A change that spans this much of the screen's height, and takes the target with it, is another screen. */
const NEW_SCREEN_SHARE = 0.4;

/** What the screen was doing before the write. */
export interface Baseline {
  screen: Screen;
  /** The node that the write is aimed at. */
  target: UiNode | null;
  /** Tells of a change that this kind of write explains, such as content that followed a swipe. */
  follows?(now: Screen): string | null;
}

function popupOf({ popup }: Screen): string | null {
  return popup && withoutDigits(nameOf(popup) ?? "a popup");
}

function stateOf(control: UiNode): string {
  if (isSwitch(control)) return isOn(control) ? "on" : "off";
  return isOn(control) ? "selected" : "not selected";
}

/** Tells the changes that no screen makes over and over: another app or screen, a popup, the keyboard, the target's state. */
export class LargeChanges {
  /** Whether new content hides the target, once the phone has been asked. */
  private hidden: boolean | null = null;

  constructor(
    private readonly sight: Sight,
    private readonly before: Baseline,
    private readonly restless: readonly Rect[],
  ) {}

  /** The change in words, or null when there is none of these. */
  async in(screen: Screen): Promise<string | null> {
    const { screen: before, target, follows } = this.before;
    if (screen.appName !== before.appName) return `${quote(screen.appName || "the home screen")} came to the front`;
    if (await this.differs(screen, ({ keyboard }) => keyboard === null))
      return screen.keyboard ? "the keyboard came up" : "the keyboard went away";
    if (await this.differs(screen, popupOf))
      return screen.popup
        ? `${quote(nameOf(screen.popup) ?? "a popup")} opened`
        : `${quote(popupOf(before) ?? "")} closed`;
    const followed = follows?.(screen);
    if (followed) return followed;
    const now = target && follow(target, before, screen);
    if (target && now && isOn(now) !== isOn(target)) return `it is now ${stateOf(now)}`;
    return this.anotherScreen(screen, now);
  }

  /** A read without visibility takes a hidden leftover for a keyboard or popup, so the two must be compared alike. */
  private async differs(screen: Screen, trait: (screen: Screen) => unknown): Promise<boolean> {
    const before = this.before.screen;
    if (trait(screen) === trait(before)) return false;
    return !before.hasVisibility || trait(await this.sight.withVisibility(screen)) !== trait(before);
  }

  /** `now` is what has become of the target. */
  private async anotherScreen(screen: Screen, now: UiNode | null): Promise<string | null> {
    const { screen: before, target } = this.before;
    const notItsOwn = ({ rect }: Item): boolean => !this.restless.some((other) => sameSpot(other, rect));
    const replaced = replacedBetween(before, screen);
    const [gone, fresh] = [replaced.gone.filter(notItsOwn), replaced.fresh.filter(notItsOwn)];
    if (fresh.length === 0) return null;
    const retitled = screen.title !== null && withoutDigits(screen.title) !== withoutDigits(before.title ?? "");
    const described = retitled
      ? `the screen changed to ${quote(screen.title ?? "")}`
      : `the screen changed, and shows ${quote(fresh.map(({ node }) => nameOf(node)).find(Boolean) ?? "")}`;
    const pushedAside = Math.abs((now?.rect?.x ?? 0) - (target?.rect?.x ?? 0)) > screen.bounds.width / 5;
    if (retitled && (gone.length > itemsOf(before).length / 2 || (target && (!now || pushedAside)))) return described;
    if (rowsLost(screen, before) > 0) return null;
    // A few items far apart are a banner and a footer, and one tall item is a carousel.
    const wide = (boundsOf([...gone, ...fresh])?.height ?? 0) > screen.bounds.height * NEW_SCREEN_SHARE;
    if (!target || !wide || gone.length + fresh.length < 4) return null;
    if (!now || !intersect(now.rect, screen.bounds)) return described;
    if (gone.length > 0) return null;
    // A screen that is presented over another leaves it in the tree, hidden.
    if (this.hidden === null) {
      const seen = await this.sight.withVisibility(screen);
      const node = follow(now, screen, seen);
      this.hidden = node === null || !seen.shows(node);
    }
    return this.hidden ? described : null;
  }
}
