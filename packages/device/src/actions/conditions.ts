import { type Condition, describeTarget, quote, type Rect, type Target } from "@truetap/protocol";
import { itemsOf, sameLayout } from "../screen/changes";
import { type Candidate, describeNode, findCandidates, screenText } from "../screen/match";
import { matchPattern } from "../screen/pattern";
import { nameOf, scrollerOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { nearestTexts } from "../screen/text";
import { doubtAbout } from "../screen/whole";
import { isInFront, resolveApp } from "./app-names";
import type { StepContext } from "./context";
import { requireSession } from "./session";

const ANSWER_CHARACTERS = 400;
const ABSENT_READS = 3;
/** The reads that prove an absence span at least this, so that a list caught while it reloads is not taken for empty. */
const ABSENT_SPAN_MS = 400;
const NEAREST_COUNT = 3;

/** `holds` is null when the phone could not tell. */
export interface Reading {
  holds: boolean | null;
  saw: string;
  rect?: Rect;
}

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

function targetOf(condition: Condition): Target | null {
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

/** Names the texts on screen that are most like the target's. */
export function nearest(screen: Screen, target: Target): string {
  const asked = target.text ?? target.id ?? target.pattern ?? "";
  const nodes = screen.texts().filter((node) => screen.place(node).state !== "hidden");
  const texts = target.id ? screen.nodes.flatMap(({ id }) => id ?? []) : nodes.flatMap((node) => nameOf(node) ?? []);
  const near = nearestTexts(asked, texts, NEAREST_COUNT);
  return near.length > 0
    ? `the nearest ${target.id ? "ids" : "texts"} are ${near.map(quote).join(", ")}`
    : "the screen shows no text";
}

export function whereIs(screen: Screen, { node, placement }: Candidate): string {
  const named = describeNode({ ...node, rect: placement.rect }, nameOf(node));
  if (placement.state === "shown") return `${named} shows`;
  if (placement.state === "off_screen") return `${named} is off screen`;
  const popup = screen.popup && `the ${screen.popup.type.toLowerCase()} ${quote(nameOf(screen.popup) ?? "")}`;
  return `${named} is behind ${{ popup, keyboard: "the keyboard", bar: "a bar or another control" }[placement.by]}`;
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

async function readTarget(
  step: StepContext,
  screen: Screen,
  target: Target,
  outOfSightCounts: boolean,
): Promise<Reading> {
  const all = findCandidates(screen, target);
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
    if (seen.hasVisibility) return readTarget(step, seen, target, outOfSightCounts);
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
  { reuse = false, outOfSightCounts = false } = {},
): Promise<Reading> {
  const { app, app_state, screen_pattern, answer_contains } = condition;
  const target = targetOf(condition);
  const readScreen = async (wanted: Target): Promise<Reading> => {
    const screen = (reuse && step.sight.fresh()) || (await step.sight.tryRead());
    return screen ? readTarget(step, screen, wanted, outOfSightCounts) : { holds: null, saw: "the snapshot failed" };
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
export function absence(step: StepContext, condition: Condition): Check {
  const named = describeTarget(condition);
  const looksAtTree = targetOf(condition) !== null || condition.screen_pattern !== undefined;
  let agreeing: { screen: Screen | null; at: number }[] = [];
  let depthLimit: number | undefined;
  let extraReads = 0;

  async function doubt(screen: Screen): Promise<string | null> {
    depthLimit ??= await step.phone.session.depthLimit();
    return doubtAbout(screen, depthLimit);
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
      const reading = await readCondition(step, condition, { outOfSightCounts: !condition.or_out_of_sight });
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
