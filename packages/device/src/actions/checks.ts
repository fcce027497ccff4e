import { type Condition, describeTarget } from "@truetap/protocol";
import { itemsOf, sameLayout } from "../screen/changes";
import type { Screen } from "../screen/screen";
import { doubtAbout } from "../screen/whole";
import { type Reading, readCondition, targetOf } from "./conditions";
import type { StepContext } from "./context";

const ABSENT_READS = 3;
/** The reads that prove an absence span at least this, so that a list caught while it reloads is not taken for empty. */
const ABSENT_SPAN_MS = 400;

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

/** Absence needs three settled reads that agree and look whole. */
export function absence(step: StepContext, condition: Condition, ignored?: ReadonlySet<string>): Check {
  const named = describeTarget(condition);
  const looksAtTree = targetOf(condition) !== null || condition.screen_pattern !== undefined;
  let agreeing: { screen: Screen | null; at: number }[] = [];
  let depthLimit: number | undefined;
  let extraReads = 0;

  async function doubt(screen: Screen): Promise<string | null> {
    depthLimit ??= await step.phone.session.depthLimit();
    return doubtAbout(screen, depthLimit, step.sight.fullest);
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
    undecided: () => agreeing.length > 0 && extraReads++ < 3 * ABSENT_READS,
    async read() {
      const reading = await readCondition(step, condition, { outOfSightCounts: !condition.or_out_of_sight, ignored });
      const screen = looksAtTree ? step.sight.last : null;
      const unsure = reading.holds === false && screen && (await doubt(screen));
      if (reading.holds !== false || unsure) {
        agreeing = [];
        this.last = unsure ? { holds: null, saw: unsure } : { ...reading, holds: reading.holds && false };
        return false;
      }
      agreeing = [...agreeing.filter((earlier) => agree(earlier.screen, screen)), { screen, at: step.now() }];
      const proven = agreeing.length >= ABSENT_READS && step.now() - (agreeing[0]?.at ?? 0) >= ABSENT_SPAN_MS;
      this.last = proven
        ? { holds: true, saw: `${named} is absent from ${agreeing.length} settled reads` }
        : { holds: null, saw: "it is missing, but the screen did not settle" };
      if (!proven) await step.clock.sleep(ABSENT_SPAN_MS / (ABSENT_READS - 1) / 2);
      return proven;
    },
  };
}
