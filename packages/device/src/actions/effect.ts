import { quote, type Rect } from "@truetap/protocol";
import { boundsOf, changesBetween, type Item, itemsOf, replacedBetween, withoutDigits } from "../screen/changes";
import { follow } from "../screen/controls";
import { area, grow, intersect, overlap } from "../screen/geometry";
import { targetFor } from "../screen/look";
import type { Frame } from "../screen/pixels";
import { isOn, isSpinner, isSwitch, nameOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { isLockScreen } from "../screen/springboard";
import type { UiNode } from "../screen/tree";
import { Activity, type Spot, sameSpot } from "./activity";
import type { StepContext } from "./context";
import { inSeconds, type Proof } from "./proof";

/** A small change is the write's effect once it has kept still this long, which no countdown or banner does. */
const CALM_MS = 6000;
/** One that came late is likelier to be a coincidence, so it is watched for longer. */
const CALM_AFTER_LATE_MS = 11_000;
/** Whoever drives the phone sees the screen too, and no outcome rests on their steps. */
const CALM_WHEN_DRIVEN_MS = 1500;
const PROMPT_MS = 1000;
const FRAME_INTERVAL_MS = 350;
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

/**
 * Decides whether a write changed the screen in a way that it was not changing by itself.
 * Another screen, a popup, the keyboard or the target's own state decide at once. Anything smaller must then keep still.
 */
export class EffectWatch {
  private readonly tree = new Activity();
  private readonly pixels = new Activity();
  private readonly restless: Rect[];
  private readonly calm: Rect[];
  private readonly framesBefore: Promise<Frame | null>[];
  private previous: Screen;
  private previousFrame: Frame | null = null;
  private frameAt = Number.NEGATIVE_INFINITY;
  private startedAt: number | null = null;
  private largeChange: string | null = null;
  private askedVisibility = false;

  constructor(
    private readonly step: StepContext,
    private readonly before: Baseline,
  ) {
    const { habits, frames } = step.sight;
    this.restless = [...habits.restless];
    this.calm = [...habits.calm];
    this.framesBefore = frames;
    this.previous = before.screen;
  }

  /** One more read. Gives the proof once there is one. */
  async read(): Promise<Proof | null> {
    this.startedAt ??= this.step.now();
    const askedAt = this.step.now();
    const screen = await this.step.sight.tryRead();
    if (!screen || isLockScreen(screen)) return null;
    this.tree.addItems(changesBetween(this.previous, screen), askedAt);
    this.previous = screen;

    // Seen twice, since one read can catch a flicker or come back short.
    const [earlier, large] = [this.largeChange, await this.largeChangeIn(screen)];
    this.largeChange = large;
    if (large && earlier && (large === earlier || !this.before.follows)) return this.prove(large, screen, []);
    if (this.candidates(this.tree).length === 0) await this.sampleFrame(screen);
    const settled = this.allCandidates().find((spot) => this.hasKeptStill(spot));
    if (settled && (settled.was || settled.is || (await this.pixelsStillDiffer(settled, screen)))) {
      this.step.sight.habits.calm.push(settled.rect);
      return this.prove(describeSpot(settled), screen, [settled.rect]);
    }
    this.step.log(
      "read",
      large ??
        (this.allCandidates().length > 0
          ? "something changed; watching whether it keeps changing"
          : "nothing has changed"),
    );
    return null;
  }

  /** Whether a change has been seen that more reads will decide. */
  undecided(): boolean {
    const waited = this.step.now() - (this.startedAt ?? 0);
    const open = this.largeChange !== null || this.allCandidates().some((spot) => !this.hasKeptStill(spot));
    return open && waited < this.step.timeoutMs + CALM_AFTER_LATE_MS + PROMPT_MS;
  }

  /** What changed, when nothing was proven: `only_restless` for known noise, and `unclear` for what may be either. */
  outcome(): { kind: "nothing" | "only_restless" | "unclear"; regions: Rect[] } {
    this.learn();
    const spots = [...this.tree.spots, ...this.pixels.spots.filter((spot) => !this.explainedByTree(spot))];
    const regions = spots.slice(0, 20).map(({ rect }) => rect);
    if (spots.length === 0) return { kind: "nothing", regions };
    const known = spots.every((spot) => this.knownRestless(spot));
    return { kind: known ? "only_restless" : "unclear", regions };
  }

  private knownRestless(spot: Spot): boolean {
    return spot.restless || this.restless.some((rect) => sameSpot(rect, spot.rect));
  }

  private repeats(spot: Spot): boolean {
    const pastTimeout = spot.lastAt - (this.startedAt ?? 0) > Math.max(this.step.timeoutMs, CALM_MS);
    return spot.ticks >= 2 || spot.episodes >= 4 || (spot.lastAt > spot.firstAt && pastTimeout);
  }

  private lateness(spot: Spot): number {
    return spot.firstAt - (this.startedAt ?? 0);
  }

  private candidates(activity: Activity): Spot[] {
    const loading = this.tree.spots.some(({ was }) => was && isSpinner(was.node));
    return activity.spots.filter((spot) => {
      if (this.knownRestless(spot) || this.repeats(spot) || this.lateness(spot) > this.step.timeoutMs) return false;
      const atTarget = overlap(spot.rect, this.before.target?.rect ?? null) > 0;
      // What comes when a spinner ends was on its way already. A toast leaves by itself, some time after it came.
      if (loading && !atTarget) return false;
      return spot.gained || atTarget || this.lateness(spot) <= PROMPT_MS;
    });
  }

  private explainedByTree(spot: Spot): boolean {
    const spinners = itemsOf(this.before.screen).filter(({ node }) => isSpinner(node));
    const rects = [...this.restless, ...[...this.tree.spots, ...spinners].map(({ rect }) => rect)];
    return rects.some((rect) => intersect(grow(rect, 4), spot.rect));
  }

  private allCandidates(): Spot[] {
    const inTree = this.candidates(this.tree);
    return inTree.length > 0 ? inTree : this.candidates(this.pixels).filter((spot) => !this.explainedByTree(spot));
  }

  private hasKeptStill(spot: Spot): boolean {
    const prompt = this.lateness(spot) <= PROMPT_MS;
    const lastRead = spot.was || spot.is ? (this.step.sight.reads.at(-1)?.askedAt ?? 0) : this.frameAt;
    const stillMs = lastRead - spot.lastAt;
    // This very spot has already been watched for long enough, and never changed by itself.
    if (prompt && spot.gained && this.calm.some((rect) => sameSpot(rect, spot.rect))) return stillMs > 0;
    return stillMs >= (this.step.run.driven ? CALM_WHEN_DRIVEN_MS : prompt ? CALM_MS : CALM_AFTER_LATE_MS);
  }

  private async sampleFrame({ bounds }: Screen): Promise<void> {
    if (this.step.now() - this.frameAt < FRAME_INTERVAL_MS) return;
    if (!this.previousFrame) {
      const [earlier, latest] = await Promise.all(this.framesBefore);
      this.previousFrame = latest ?? earlier ?? null;
      // Without a frame from before the write, pixels can prove nothing.
      if (!this.previousFrame) return;
      if (earlier && latest) this.pixels.addCells(await earlier.changedCells(latest, bounds), Number.NEGATIVE_INFINITY);
      for (const spot of this.pixels.spots) spot.restless = true;
    }
    const at = this.step.now();
    const frame = await this.step.sight.capture();
    if (!frame) return;
    this.pixels.addCells(await frame.changedCells(this.previousFrame, bounds), at);
    this.previousFrame = frame;
    this.frameAt = at;
  }

  /** A button lights up under the finger whether or not it does anything, and then looks as it did. */
  private async pixelsStillDiffer(spot: Spot, { bounds }: Screen): Promise<boolean> {
    const before = await this.framesBefore.at(-1);
    const cells = before && this.previousFrame ? await before.changedCells(this.previousFrame, bounds) : [];
    const differs = cells.some((cell) => intersect(cell, spot.rect)) && !(await this.previousFrame?.isBlack(bounds));
    if (!differs) this.pixels.spots.splice(this.pixels.spots.indexOf(spot), 1);
    return differs;
  }

  private async largeChangeIn(screen: Screen): Promise<string | null> {
    const { screen: before, target } = this.before;
    if (screen.appName !== before.appName) return `${quote(screen.appName || "the home screen")} came to the front`;
    if ((screen.keyboard === null) !== (before.keyboard === null) && this.step.sight.last === screen) {
      const moved = await this.confirmed(screen, (seen) => (seen.keyboard === null) !== (before.keyboard === null));
      if (moved) return screen.keyboard ? "the keyboard came up" : "the keyboard went away";
    }
    const popupOf = ({ popup }: Screen): string | null => popup && withoutDigits(nameOf(popup) ?? "a popup");
    if (
      popupOf(screen) !== popupOf(before) &&
      (await this.confirmed(screen, (seen) => popupOf(seen) !== popupOf(before)))
    )
      return screen.popup
        ? `${quote(nameOf(screen.popup) ?? "a popup")} opened`
        : `${quote(popupOf(before) ?? "")} closed`;

    const followed = this.before.follows?.(screen);
    if (followed) return followed;

    const now = target && follow(target, before, screen);
    if (target && now && isOn(now) !== isOn(target))
      return `it is now ${isSwitch(now) ? (isOn(now) ? "on" : "off") : isOn(now) ? "selected" : "not selected"}`;

    const ownDoing = ({ rect }: Item): boolean => !this.restless.some((other) => sameSpot(other, rect));
    const replaced = replacedBetween(before, screen);
    const [gone, fresh] = [replaced.gone.filter(ownDoing), replaced.fresh.filter(ownDoing)];
    if (fresh.length === 0) return null;
    const retitled = withoutDigits(screen.title ?? "") !== withoutDigits(before.title ?? "") && screen.title !== null;
    const described = retitled
      ? `the screen changed to ${quote(screen.title ?? "")}`
      : `the screen changed, and shows ${quote(fresh.map(({ node }) => nameOf(node)).find(Boolean) ?? "")}`;
    const wide = (boundsOf([...gone, ...fresh])?.height ?? 0) > screen.bounds.height * NEW_SCREEN_SHARE;
    const mostlyReplaced = gone.length > itemsOf(before).length / 2;
    if (retitled && (mostlyReplaced || (target && !now))) return described;
    // A few items far apart are a banner and a footer, and one tall item is a carousel.
    if (!wide || gone.length + fresh.length < 4) return null;
    if (target ? !now || area(intersect(now.rect, screen.bounds)) === 0 : mostlyReplaced && retitled) return described;
    if (!now || gone.length > 0 || this.askedVisibility) return gone.length === 0 ? this.largeChange : null;
    // A screen that is presented over another leaves it in the tree, hidden.
    this.askedVisibility = true;
    const covered = (seen: Screen): boolean => {
      const node = follow(now, screen, seen);
      return node === null || !seen.shows(node);
    };
    return covered(await this.step.sight.withVisibility(screen)) ? described : null;
  }

  /** A read without visibility takes a hidden leftover for a keyboard or popup, so the two must be compared alike. */
  private async confirmed(screen: Screen, test: (seen: Screen) => boolean): Promise<boolean> {
    return !this.before.screen.hasVisibility || test(await this.step.sight.withVisibility(screen));
  }

  private learn(): void {
    const moving = this.tree.spots.filter((spot) => this.knownRestless(spot) || this.repeats(spot));
    const { habits } = this.step.sight;
    habits.restless.push(
      ...moving.map(({ rect }) => rect).filter((rect) => !habits.restless.some((other) => sameSpot(other, rect))),
    );
  }

  private prove(witness: string, screen: Screen, regions: Rect[]): Proof {
    if (regions.length > 0) this.learn();
    const waited =
      regions.length > 0
        ? `, and nothing moved it again (watched for ${inSeconds(this.step.now() - (this.startedAt ?? 0))})`
        : "";
    return { witness: witness + waited, regions, appeared: newcomer(this.before.screen, screen, this.restless) };
  }
}

function describeSpot({ was, is }: Spot): string {
  const [from, to] = [was, is].map((item) => item && quote(nameOf(item.node) ?? item.node.type));
  if (from && to) return from === to ? `${to} moved or changed its state` : `${from} became ${to}`;
  return to ? `${to} appeared` : from ? `${from} went` : "the tree did not change, but the pixels did";
}

/** A target for something that the write brought up, from which a recording can make an `expect`. */
export function newcomer(before: Screen, after: Screen, restless: readonly Rect[] = []): Proof["appeared"] {
  const known = new Set(before.texts().map(nameOf));
  const fresh = after.texts().filter((node) => {
    const name = node.label;
    const moving = restless.some((rect) => node.rect && sameSpot(rect, node.rect));
    return (
      name !== null &&
      name.length <= 60 &&
      !known.has(name) &&
      !moving &&
      after.shows(node) &&
      after.under(node).length <= 3
    );
  });
  // A time or a count will read differently on the next run.
  const node = fresh.find(({ label }) => !/\d/.test(label ?? "")) ?? fresh[0];
  const target = node && targetFor(after, node);
  return target?.text === undefined ? undefined : { text: target.text };
}
