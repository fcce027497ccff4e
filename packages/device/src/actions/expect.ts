import type { Condition, StepArgs, When } from "@truetap/protocol";
import { changesBetween, isEmpty } from "../screen/changes";
import { absence, type Check, presence } from "./checks";
import { readCondition } from "./conditions";
import type { StepContext } from "./context";
import { requireUnlocked } from "./lock";
import { countReads, inSeconds, type Proof, Unproven } from "./proof";
import { unreadable } from "./sight";
import { steadyScreen } from "./steady";

const SETTLED_MS = 400;

/** A step's arguments without those that steer it, which are no part of its condition. */
function conditionOf({
  timeout_seconds: _timeout,
  label: _label,
  optional: _optional,
  when: _when,
  ...condition
}: StepArgs["expect"]): Condition {
  return condition;
}

async function prove(step: StepContext, check: Check, cause: string, next: string): Promise<Proof> {
  let reads = 0;
  const read = async (first: boolean): Promise<true | null> => {
    reads++;
    return (await check.read(first && reads === 1)) || null;
  };
  let proven = await step.waitFor(step.timeoutMs, read);
  while (!proven && check.undecided()) proven = await step.waitFor(1, read);
  // A tree can outlast the lock, and nothing in it is then on screen.
  await requireUnlocked(step, step.sight.reads.at(-1)?.screen ?? null);
  const { expected, missed, last } = check;
  if (proven) return { witness: last.saw, regions: last.rect && [last.rect] };
  const witness = `${missed} in ${countReads(reads)}`;
  if (last.holds === false)
    throw new Unproven({
      verdict: "failed",
      cause,
      summary: `did not hold: ${last.saw}`,
      expected,
      saw: last.saw,
      witness,
      next,
      regions: last.rect && [last.rect],
    });
  throw new Unproven({
    verdict: "unknown",
    cause: "cannot_tell",
    summary: `could not be proven: ${last.saw}`,
    expected,
    saw: last.saw,
    next: "expect something that is present instead, which one read can prove",
  });
}

export function expect(step: StepContext, args: StepArgs["expect"]): Promise<Proof> {
  const next = "look at the screenshot; if it is further down, put a scroll_to first";
  return prove(
    step,
    presence(step, conditionOf(args)),
    args.app || args.answer_contains ? "check_failed" : "not_found",
    next,
  );
}

export function expectGone(step: StepContext, args: StepArgs["expect_gone"]): Promise<Proof> {
  const next = "look at the screenshot; if being off screen or covered is enough, add or_out_of_sight: true";
  return prove(step, absence(step, conditionOf(args)), "still_present", next);
}

/** Whether a `when` or `while` holds of the screen as it is, once that has settled. */
export async function holdsNow(step: StepContext, { visible, not_visible }: When): Promise<boolean> {
  const { screen } = await steadyScreen(step);
  await requireUnlocked(step, screen);
  for (const [target, wanted] of [
    [visible, true],
    [not_visible, false],
  ] as const) {
    const reading =
      target &&
      (await step.waitFor(
        step.timeoutMs,
        async (first) => (await readCondition(step, target, { reuse: first })).holds,
      ));
    if (reading === null) throw unreadable();
    if (reading === !wanted) return false;
  }
  return true;
}

export async function wait(step: StepContext, { seconds }: StepArgs["wait"]): Promise<Proof> {
  await step.clock.sleep(Math.max(0, Math.min(seconds * 1000, step.run.deadline - step.now())), step.run.signal);
  step.checkRun();
  return { witness: `waited ${inSeconds(seconds * 1000)}` };
}

/** Promises only to wait, so a screen that never rests is told of and does not stop the run. */
export async function settle(step: StepContext): Promise<Proof> {
  let [previous, since] = [await step.sight.current(), step.now()];
  const still = await step.waitFor(step.timeoutMs, async () => {
    const screen = await step.sight.read();
    if (!isEmpty(changesBetween(previous, screen))) since = step.now();
    previous = screen;
    return step.now() - since >= SETTLED_MS || null;
  });
  return {
    witness: still ? "the screen holds still" : `the screen was still changing after ${inSeconds(step.timeoutMs)}`,
  };
}

export async function screenshot(step: StepContext): Promise<Proof> {
  await step.sight.tryRead();
  return { witness: (await step.sight.capture()) ? "a screenshot was taken" : "the runner gave no screenshot" };
}
