import { quote, type Rect } from "@truetap/protocol";
import { changesBetween, itemsOf, sameSpot, withoutDigits } from "../screen/changes";
import { bottom, grow, intersect, overlap } from "../screen/geometry";
import { newcomer } from "../screen/look";
import { isSpinner, nameOf, readsAsTimer } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { isLockScreen, systemAlert } from "../screen/springboard";
import { rowsLost } from "../screen/whole";
import { Activity, type Spot } from "./activity";
import type { StepContext } from "./context";
import { type Baseline, LargeChanges } from "./large-change";
import { PixelWatch } from "./pixel-watch";
import { inSeconds, type Proof } from "./proof";

/** A small change is the write's effect once it has kept still this long, which no countdown does. */
export const CALM_MS = 6000;
/** One that came late, or that looks like a banner's turn, is likelier to be a coincidence. */
const LONG_CALM_MS = 11_000;
/** Whoever drives the phone sees the screen too, and no outcome rests on their steps. */
const CALM_WHEN_DRIVEN_MS = 1500;
const PROMPT_MS = 1000;
/** Notifications slide over this much of the top of the screen, and are in no app's tree. */
const NOTIFICATION_POINTS = 170;

/**
 * Decides whether a write changed the screen in a way that it was not changing by itself.
 * Another screen, a popup, the keyboard or the target's own state decide at once. Anything smaller must then keep still.
 */
export class EffectWatch {
  private readonly tree = new Activity();
  private readonly pixels: PixelWatch;
  private readonly large: LargeChanges;
  private readonly restless: Rect[];
  private readonly calm: Rect[];
  /** Spots that changed, and then proved to be as they were. */
  private readonly reverted = new Set<Spot>();
  private previous: Screen;
  private startedAt: number | null = null;
  private largeChange: string | null = null;
  private interrupted = false;

  constructor(
    private readonly step: StepContext,
    private readonly before: Baseline,
  ) {
    const { habits } = step.sight;
    this.restless = [...habits.restless];
    this.calm = [...habits.calm];
    this.previous = before.screen;
    this.pixels = new PixelWatch(step);
    this.large = new LargeChanges(step.sight, before, this.restless);
  }

  /** One more read. Gives the proof once there is one. */
  async read(): Promise<Proof | null> {
    const { step } = this;
    const askedAt = step.now();
    this.startedAt ??= askedAt;
    // If this read confirms the change, the evidence and the next step have their screenshot already.
    if (this.largeChange) void step.sight.capture();
    const screen = await step.sight.tryRead();
    if (!screen || isLockScreen(screen)) return null;
    this.interrupted = systemAlert(screen) !== null && systemAlert(this.before.screen) === null;
    if (this.interrupted) return null;
    this.tree.addItems(changesBetween(this.previous, screen), askedAt);
    this.previous = screen;

    // Seen twice, since one read can catch a flicker or come back short.
    const [earlier, large] = [this.largeChange, await this.large.in(screen)];
    this.largeChange = large;
    if (large && earlier && (large === earlier || !this.before.follows)) return this.prove(large, screen, []);
    if (!large && this.candidates(this.tree).length === 0) await this.pixels.sample(screen.bounds, this.startedAt);
    for (const spot of this.allCandidates().filter((candidate) => this.hasKeptStill(candidate))) {
      if (await this.isReal(spot, screen)) return this.proveBy(spot, screen);
      this.reverted.add(spot);
    }
    const watching = this.allCandidates().length > 0;
    step.log(
      "read",
      large ?? (watching ? "something changed; watching whether it keeps changing" : "nothing has changed"),
    );
    return null;
  }

  /** Whether a change has been seen that more reads will decide. */
  undecided(): boolean {
    const open = this.largeChange !== null || this.allCandidates().some((spot) => !this.hasKeptStill(spot));
    return open && !this.interrupted && this.watchedMs() < this.step.timeoutMs + LONG_CALM_MS + PROMPT_MS;
  }

  /** What changed, when nothing was proven: `only_restless` for known noise, and `unclear` for what may be either. */
  outcome(): { kind: "nothing" | "only_restless" | "unclear"; regions: Rect[] } {
    this.learn();
    const inPixels = this.pixels.activity.spots.filter((spot) => !this.explainedByTree(spot));
    const spots = [...this.tree.spots, ...inPixels].filter((spot) => !this.reverted.has(spot));
    const regions = spots.slice(0, 20).map(({ rect }) => rect);
    if (this.interrupted) return { kind: "unclear", regions };
    if (spots.length === 0) return { kind: "nothing", regions };
    return { kind: spots.every((spot) => this.knownRestless(spot)) ? "only_restless" : "unclear", regions };
  }

  private watchedMs(): number {
    return this.step.now() - (this.startedAt ?? 0);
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

  private atTarget(spot: Spot): boolean {
    return overlap(spot.rect, this.before.target?.rect ?? null) > 0;
  }

  private candidates(activity: Activity): Spot[] {
    // What comes when a spinner or a countdown ends was on its way already.
    const awaited = this.tree.spots.some(
      (spot) =>
        (spot.was && isSpinner(spot.was.node)) ||
        (spot.ranOut && (spot.ticks > 0 || this.knownRestless(spot) || (spot.was && readsAsTimer(spot.was.node)))),
    );
    return activity.spots.filter((spot) => {
      if (this.reverted.has(spot) || this.knownRestless(spot) || this.repeats(spot)) return false;
      if (this.lateness(spot) > this.step.timeoutMs) return false;
      if (this.atTarget(spot)) return true;
      if (awaited || (!spot.inTree && bottom(spot.rect) <= NOTIFICATION_POINTS)) return false;
      // A toast leaves by itself, some time after it came.
      return spot.gained || this.lateness(spot) <= PROMPT_MS;
    });
  }

  private explainedByTree(spot: Spot): boolean {
    const spinners = itemsOf(this.before.screen).filter(({ node }) => isSpinner(node));
    const rects = [...this.restless, ...[...this.tree.spots, ...spinners].map(({ rect }) => rect)];
    return rects.some((rect) => intersect(grow(rect, 4), spot.rect));
  }

  private allCandidates(): Spot[] {
    const inTree = this.candidates(this.tree);
    if (inTree.length > 0) return inTree;
    return this.candidates(this.pixels.activity).filter((spot) => !this.explainedByTree(spot));
  }

  private hasKeptStill(spot: Spot): boolean {
    const prompt = this.lateness(spot) <= PROMPT_MS;
    const lastRead = spot.inTree ? (this.step.sight.reads.at(-1)?.askedAt ?? 0) : this.pixels.frameAt;
    const stillMs = lastRead - spot.lastAt;
    // This very spot has already been watched for long enough, and never changed by itself.
    if (prompt && spot.gained && this.calm.some((rect) => sameSpot(rect, spot.rect))) return stillMs > 0;
    if (this.step.run.driven) return stillMs >= CALM_WHEN_DRIVEN_MS;
    const { was, is } = spot;
    const swapped = !spot.inTree || (was && is && withoutDigits(was.content) !== withoutDigits(is.content));
    return stillMs >= (prompt && (!swapped || this.atTarget(spot)) ? CALM_MS : LONG_CALM_MS);
  }

  /** A button lights up or shrinks under the finger, and a list springs back, whether or not anything came of it. */
  private async isReal(spot: Spot, screen: Screen): Promise<boolean> {
    const { screen: before } = this.before;
    // Where two trees differ only by the end of a list, either may have come back short.
    const cut = rowsLost(screen, before) > 1 || rowsLost(before, screen) > 1;
    if (!spot.inTree || cut) return this.pixels.differs(spot.rect, screen.bounds);
    const { gone, fresh } = changesBetween(before, screen);
    if ([...gone, ...fresh].some(({ rect }) => sameSpot(rect, spot.rect))) return true;
    // A toast leaves no trace, but it did say something new.
    const said = spot.passing && nameOf(spot.passing.node);
    const isNew = Boolean(said) && !before.texts().some((node) => nameOf(node) === said);
    return isNew && spot.episodes <= 2 && this.lateness(spot) <= PROMPT_MS;
  }

  private learn(): void {
    const moving = this.tree.spots.filter((spot) => this.knownRestless(spot) || this.repeats(spot));
    const { habits } = this.step.sight;
    habits.restless.push(
      ...moving.map(({ rect }) => rect).filter((rect) => !habits.restless.some((other) => sameSpot(other, rect))),
    );
  }

  private proveBy(spot: Spot, screen: Screen): Proof {
    this.learn();
    this.step.sight.habits.calm.push(spot.rect);
    const witness = `${describeSpot(spot)}, and nothing moved it again (watched for ${inSeconds(this.watchedMs())})`;
    return this.prove(witness, screen, [spot.rect]);
  }

  private prove(witness: string, screen: Screen, regions: Rect[]): Proof {
    return { witness, regions, appeared: newcomer(this.before.screen, screen, this.restless) };
  }
}

function describeSpot({ was, is, passing }: Spot): string {
  const [from, to, between] = [was, is, passing].map((item) => item && quote(nameOf(item.node) ?? item.node.type));
  if (between && from === to && between !== to) return `${between} showed for a moment`;
  if (from && to) return from === to ? `${to} moved or changed its state` : `${from} became ${to}`;
  return to ? `${to} appeared` : from ? `${from} went` : "the tree did not change, but the pixels did";
}
