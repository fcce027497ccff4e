import { quote, type Rect } from "@truetap/protocol";
import { changesBetween, itemsOf, sameSpot } from "../screen/changes";
import { grow, intersect, overlap } from "../screen/geometry";
import { newcomer } from "../screen/look";
import type { Frame } from "../screen/pixels";
import { isSpinner, nameOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { isLockScreen } from "../screen/springboard";
import { Activity, type Spot } from "./activity";
import type { StepContext } from "./context";
import { type Baseline, LargeChanges } from "./large-change";
import { inSeconds, type Proof } from "./proof";

/** A small change is the write's effect once it has kept still this long, which no countdown or banner does. */
const CALM_MS = 6000;
/** One that came late is likelier to be a coincidence, so it is watched for longer. */
const CALM_AFTER_LATE_MS = 11_000;
/** Whoever drives the phone sees the screen too, and no outcome rests on their steps. */
const CALM_WHEN_DRIVEN_MS = 1500;
const PROMPT_MS = 1000;
const FRAME_INTERVAL_MS = 350;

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
  private readonly large: LargeChanges;

  constructor(
    private readonly step: StepContext,
    private readonly before: Baseline,
  ) {
    const { habits, frames } = step.sight;
    this.restless = [...habits.restless];
    this.calm = [...habits.calm];
    this.framesBefore = frames;
    this.previous = before.screen;
    this.large = new LargeChanges(step.sight, before, this.restless);
  }

  /** One more read. Gives the proof once there is one. */
  async read(): Promise<Proof | null> {
    this.startedAt ??= this.step.now();
    const askedAt = this.step.now();
    // If this read confirms the change, the evidence and the next step have their screenshot already.
    if (this.largeChange) void this.step.sight.capture();
    const screen = await this.step.sight.tryRead();
    if (!screen || isLockScreen(screen)) return null;
    this.tree.addItems(changesBetween(this.previous, screen), askedAt);
    this.previous = screen;

    // Seen twice, since one read can catch a flicker or come back short.
    const [earlier, large] = [this.largeChange, await this.large.in(screen)];
    this.largeChange = large;
    if (large && earlier && (large === earlier || !this.before.follows)) return this.prove(large, screen, []);
    if (!large && this.candidates(this.tree).length === 0) await this.sampleFrame(screen);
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
    if (this.step.now() - Math.max(this.frameAt, this.startedAt ?? 0) < FRAME_INTERVAL_MS) return;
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
