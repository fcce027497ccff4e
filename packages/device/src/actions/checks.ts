import { type Condition, describeTarget, quote } from "@truetap/protocol";
import { itemsOf, sameLayout } from "../screen/changes";
import { nameOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { isSpringBoard } from "../screen/springboard";
import { countRows, doubtAbout, lostItsTail, placesBelowList } from "../screen/whole";
import { hasQuit } from "./app-names";
import { type Reading, readCondition, targetOf } from "./conditions";
import type { StepContext } from "./context";
import { APART_MS } from "./sight";

const ABSENT_READS = 3;
/** The reads that prove an absence span at least this, so that a list caught while it reloads is not taken for empty. */
const ABSENT_SPAN_MS = 900;

/** Long lists are the ones that come back short, so they are read twice as often. */
const LONG_LIST_ROWS = 50;
/** A row of text has this much ink. With less the screenshot shows no rows, and with more it is a picture. */
const ROW_INK = { min: 0.002, max: 0.3 };

/** A condition or its opposite, read over time. */
export interface Check {
  /** Such as `"Pause" to appear`. */
  readonly expected: string;
  /** Such as `"Pause" did not appear`. */
  readonly missed: string;
  /** The latest reading. */
  last: Reading;
  /** Whether it is proven. `reuse` lets a fresh read serve. */
  read(reuse?: boolean): Promise<boolean>;
  /** Whether the reads so far point to it, though more are needed. */
  undecided(): boolean;
}

/** Presence needs one read with the element on screen and uncovered. */
export function presence(step: StepContext, condition: Condition): Check {
  const named = describeTarget(condition);
  return {
    expected: `${named} to appear`,
    missed: `${named} did not appear`,
    last: { holds: null, saw: "nothing was read" },
    undecided: () => false,
    async read(reuse) {
      this.last = await readCondition(step, condition, { reuse });
      return this.last.holds === true;
    },
  };
}

/** Where a list ends above the foot of the screen, the pixels tell whether it really does. */
async function doubtFromPixels({ sight }: StepContext, screen: Screen): Promise<string | null> {
  const places = placesBelowList(screen);
  const frame = places && (await sight.currentFrame());
  const [row = 0, ...below] = frame ? await Promise.all(places.map((place) => frame.inkIn(place, screen.bounds))) : [];
  const legible = row >= ROW_INK.min && row <= ROW_INK.max;
  if (legible && below.every((ink) => ink > row / 3)) return "the screenshot shows rows that the tree does not hold";
  return !legible && lostItsTail(screen, sight.fullest) ? "a list came back shorter than in an earlier read" : null;
}

/** Absence needs three settled reads that agree and look whole. */
export function absence(step: StepContext, condition: Condition, ignored?: ReadonlySet<string>): Check {
  const named = describeTarget(condition);
  const looksAtTree = targetOf(condition) !== null || condition.screen_pattern !== undefined;
  let agreeing: { screen: Screen | null; at: number }[] = [];
  let depthLimit: number | undefined;
  let extraReads = 0;

  async function doubt(screen: Screen): Promise<string | null> {
    if (isSpringBoard(screen) && !condition.or_out_of_sight) {
      if (screen.popup) return `the alert ${quote(nameOf(screen.popup) ?? "")} hides the app's own tree`;
      if (await hasQuit(step)) return `${step.run.opened} is no longer running`;
    }
    depthLimit ??= await step.phone.session.depthLimit();
    return doubtAbout(screen, depthLimit) ?? doubtFromPixels(step, screen);
  }

  /** Off-screen rows count too: a list that comes back short loses those first. */
  function agree(a: Screen | null, b: Screen | null): boolean {
    const offScreen = (screen: Screen): number => screen.nodes.length - itemsOf(screen).length;
    return a === null || b === null || (sameLayout(a, b) && offScreen(a) === offScreen(b));
  }

  return {
    expected: `${named} to be gone`,
    missed: `${named} did not go`,
    last: { holds: null, saw: "nothing was read" },
    undecided: () => agreeing.length > 0 && extraReads++ < 4 * ABSENT_READS,
    async read() {
      const reading = await readCondition(step, condition, { outOfSightCounts: !condition.or_out_of_sight, ignored });
      const screen = looksAtTree ? step.sight.last : null;
      const unsure = reading.holds === false && (reading.doubt ?? (screen && (await doubt(screen))));
      if (reading.holds !== false || unsure) {
        agreeing = [];
        this.last = unsure ? { holds: null, saw: unsure } : { ...reading, holds: reading.holds && false };
        return false;
      }
      agreeing = [...agreeing.filter((earlier) => agree(earlier.screen, screen)), { screen, at: step.now() }];
      const needed = screen && countRows(screen) >= LONG_LIST_ROWS ? 2 * ABSENT_READS : ABSENT_READS;
      const proven = agreeing.length >= needed && step.now() - (agreeing[0]?.at ?? 0) >= ABSENT_SPAN_MS;
      this.last = proven
        ? { holds: true, saw: `${named} is absent from ${agreeing.length} settled reads` }
        : { holds: null, saw: "it is missing, but the screen did not settle" };
      if (!proven) await step.clock.sleep(APART_MS);
      return proven;
    },
  };
}
