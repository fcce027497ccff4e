import { type Condition, quote, type Rect, type Target } from "@truetap/protocol";
import { nearest, screenText, whereIs } from "../screen/describe";
import { type Candidate, findCandidates } from "../screen/match";
import { matchPattern } from "../screen/pattern";
import { scrollerOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { isInFront, resolveApp } from "./app-names";
import type { StepContext } from "./context";
import { requireSession } from "./session";

const ANSWER_CHARACTERS = 400;

/** `holds` is null when the phone could not tell. */
export interface Reading {
  holds: boolean | null;
  saw: string;
  rect?: Rect;
  /** Why its not holding proves no absence. */
  doubt?: string;
}

interface ReadOptions {
  /** A fresh read may serve. */
  reuse?: boolean;
  /** What is covered or scrolled away is still there. */
  outOfSightCounts?: boolean;
  /** Names that the target does not mean. */
  ignored?: ReadonlySet<string>;
}

export function targetOf(condition: Condition): Target | null {
  const {
    app: _app,
    app_state: _state,
    screen_pattern: _pattern,
    answer_contains: _answer,
    or_out_of_sight: _sight,
    ...target
  } = condition;
  return Object.values(target).some((value) => value !== undefined) ? target : null;
}

function missing(screen: Screen, target: Target): string {
  const { value, enabled, checked, selected, ...plain } = target;
  const [other] = [value, enabled, checked, selected].some((state) => state !== undefined)
    ? findCandidates(screen, plain)
    : [];
  if (!other) return `nothing matches; ${nearest(screen, target)}`;
  const { node } = other;
  return `${whereIs(screen, other)}${node.enabled ? "" : ", disabled,"} with the value ${quote(node.value ?? "")}`;
}

/** Scrolled out of its list's sight, as opposed to on a page that has been left or swiped away. */
function stillThere({ node, placement }: Candidate, { bounds }: Screen): boolean {
  const { x, width } = placement.rect;
  return (
    placement.state !== "off_screen" ||
    (x + width > 0 && x < bounds.width) ||
    scrollerOf(node)?.type === "CollectionView"
  );
}

async function readTarget(step: StepContext, screen: Screen, target: Target, options: ReadOptions): Promise<Reading> {
  const { outOfSightCounts, ignored } = options;
  const all = findCandidates(screen, target, ignored);
  const counted = all.filter(
    (found) => found.placement.state === "shown" || (outOfSightCounts && stillThere(found, screen)),
  );
  const found = counted.at(target.index ?? 0);
  // Geometry alone can be wrong both ways, so whatever it finds is put to the phone.
  const sure =
    all.length === 0 ||
    (found?.placement.state === "shown" && !target.index && (await step.sight.vouchesFor(screen, found.node)));
  if (!sure && !screen.hasVisibility) {
    const seen = await step.sight.tryRead(true);
    if (!seen) return { holds: null, saw: "the snapshot failed" };
    // Two reads that disagree on whether it is there at all prove neither.
    if (findCandidates(seen, target).length === 0 && seen.nodes.length < screen.nodes.length)
      return { holds: null, saw: "it was in one read and missing from the next" };
    if (seen.hasVisibility) return readTarget(step, seen, target, options);
  }
  if (found) return { holds: true, saw: whereIs(screen, found), rect: found.placement.rect };
  return { holds: false, saw: all[0] ? whereIs(screen, all[0]) : missing(screen, target) };
}

async function readApp(step: StepContext, app: string, state: Condition["app_state"]): Promise<Reading> {
  if (state === undefined || state === "foreground") return isInFront(step, app);
  const bundleId = await resolveApp(step, app);
  await requireSession(step, true);
  const found = bundleId && (await step.phone.session.appState(bundleId));
  return found
    ? { holds: found === state, saw: `${bundleId} is ${found.replace("_", " ")}` }
    : { holds: null, saw: `the state of ${quote(app)} could not be read` };
}

async function readScreenPattern(step: StepContext, pattern: string): Promise<Reading> {
  const screen = await step.sight.tryRead(true);
  if (!screen) return { holds: null, saw: "the snapshot failed" };
  const text = screenText(screen);
  return { holds: matchPattern(pattern, [text])[0] ?? false, saw: `the screen reads ${quote(text)}` };
}

function readAnswer(answer: string | null, text: string): Reading {
  if (answer === null) return { holds: false, saw: "the model gave no answer" };
  return {
    holds: answer.slice(0, ANSWER_CHARACTERS).toLowerCase().includes(text.toLowerCase()),
    saw: `the answer was ${quote(answer)}`,
  };
}

/** One look at whether every part of a condition holds. */
export async function readCondition(
  step: StepContext,
  condition: Condition,
  options: ReadOptions = {},
): Promise<Reading> {
  const { app, app_state, screen_pattern, answer_contains } = condition;
  const target = targetOf(condition);
  const readScreen = async (wanted: Target): Promise<Reading> => {
    const screen = (options.reuse && step.sight.fresh()) || (await step.sight.tryRead());
    return screen ? readTarget(step, screen, wanted, options) : { holds: null, saw: "the snapshot failed" };
  };
  const parts = [
    answer_contains && (async () => readAnswer(step.run.answer, answer_contains)),
    app && (() => readApp(step, app, app_state)),
    screen_pattern && (() => readScreenPattern(step, screen_pattern)),
    target && (() => readScreen(target)),
  ];
  let reading: Reading = { holds: null, saw: "the condition names nothing" };
  for (const part of parts) {
    if (!part) continue;
    reading = await part();
    if (!reading.holds) break;
  }
  step.log("read", reading.saw);
  return reading;
}
