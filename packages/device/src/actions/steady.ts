import { changesBetween, sameLayout, slidIntoPlace } from "../screen/changes";
import { isSpinner, readsAsTimer } from "../screen/roles";
import type { Screen } from "../screen/screen";
import type { StepContext } from "./context";
import { APART_MS } from "./sight";

/** A screen that is still moving after this is taken to move for ever. */
const STEADY_TIMEOUT_MS = 2000;
/** Long enough to see a seconds counter tick. */
const TICK_MS = 1100;

/** The latest read before the last that is far enough from it. */
function earlierRead({ sight }: StepContext, apartMs: number): Screen | undefined {
  const latest = sight.reads.at(-1);
  return sight.reads.findLast(({ askedAt }) => latest && latest.askedAt - askedAt >= apartMs)?.screen;
}

/** Reads until two reads agree on where everything is. The previous step's last read serves as the first. */
export async function steadyScreen(
  step: StepContext,
  timeoutMs = STEADY_TIMEOUT_MS,
): Promise<{ screen: Screen; still: boolean }> {
  const { sight, clock } = step;
  const deadline = step.now() + timeoutMs;
  for (let screen = await sight.current(); ; screen = await sight.read()) {
    const earlier = earlierRead(step, APART_MS);
    const still = earlier !== undefined && (sameLayout(earlier, screen) || slidIntoPlace(earlier, screen));
    if (still || (earlier && step.now() >= deadline)) return { screen, still };
    if (earlier) {
      step.log("wait", "waiting for the screen to hold still");
      // A screenshot of a transition would make all of the screen seem to change by itself.
      sight.frames = [];
    }
    const sinceMs = step.now() - (sight.reads.at(-1)?.askedAt ?? 0);
    if (sinceMs < APART_MS) await clock.sleep(APART_MS - sinceMs);
  }
}

function mayTick(screen: Screen): boolean {
  return screen.texts().some((node) => readsAsTimer(node) && screen.shows(node));
}

/** Before a write that only a change can prove: learns what the screen changes by itself. False when it had to wait. */
export async function learnHabits(step: StepContext, screen: Screen): Promise<boolean> {
  const { sight } = step;
  const watchedMs = (sight.reads.at(-1)?.askedAt ?? 0) - (sight.reads[0]?.askedAt ?? 0);
  if (watchedMs < TICK_MS && mayTick(screen)) {
    step.log("wait", "watching whether the screen changes by itself");
    await step.clock.sleep(TICK_MS - watchedMs);
    await sight.read();
    return false;
  }
  // What changed up to the previous step's last read, or with the layout, was that step's doing.
  const unsettled = sight.reads.findLastIndex((read) => !sameLayout(read.screen, screen));
  const slid = sight.reads[unsettled] && slidIntoPlace(sight.reads[unsettled].screen, screen);
  const firstStill = slid ? unsettled + 1 : Math.min(unsettled + 1, sight.reads.length - 2);
  const previousStep = sight.reads.findLastIndex((read) => read.askedAt < step.startedAt);
  const watched = sight.reads.slice(Math.max(0, previousStep, firstStill));
  for (const [index, later] of watched.slice(1).entries()) {
    const { gone, fresh } = changesBetween(watched[index]?.screen ?? screen, later.screen);
    sight.habits.restless.push(...[...gone, ...fresh].map(({ rect }) => rect));
  }
  return true;
}

export function isLoading(screen: Screen): boolean {
  return screen.nodes.some((node) => isSpinner(node) && screen.shows(node));
}
