import type { TimelineStep } from "@truetap/protocol";
import { diffArrays } from "diff";
import { wentWrong } from "./steps";

/** Lining up two runs costs the square of how far they differ. Past this they are taken in order. */
const EDITS_MAX = 1000;

/** A step of this run beside the same step of another. One side is null where only the other run has it. */
export interface Pair {
  ours: TimelineStep | null;
  theirs: TimelineStep | null;
  differs: boolean;
}

function keyOf({ phase, title }: TimelineStep): string {
  return `${phase} ${title}`;
}

function pair(ours: TimelineStep | null = null, theirs: TimelineStep | null = null): Pair {
  if (!ours || !theirs) return { ours, theirs, differs: true };
  const ended = ours.verdict !== null;
  const endedApart = ended && (ours.verdict !== theirs.verdict || wentWrong(ours) !== wentWrong(theirs));
  return { ours, theirs, differs: endedApart || keyOf(ours) !== keyOf(theirs) };
}

function inOrder(ours: readonly TimelineStep[], theirs: readonly TimelineStep[]): Pair[] {
  return Array.from({ length: Math.max(ours.length, theirs.length) }, (_, place) => pair(ours[place], theirs[place]));
}

/** Lines up the steps of two runs by their titles, so that one added step does not make all the rest differ. */
export function pairSteps(ours: readonly TimelineStep[], theirs: readonly TimelineStep[]): Pair[] {
  const changes = diffArrays(theirs.map(keyOf), ours.map(keyOf), { maxEditLength: EDITS_MAX });
  if (!changes) return inOrder(ours, theirs);
  const [ourRest, theirRest] = [ours.values(), theirs.values()];
  const take = (rest: Iterator<TimelineStep>, count: number): TimelineStep[] =>
    Array.from({ length: count }, () => rest.next().value);
  // Steps that were removed wait for the next change: if it adds steps, those took their place.
  let removed: TimelineStep[] = [];
  const pairs = changes.flatMap((change) => {
    if (change.removed) {
      removed = take(theirRest, change.count);
      return [];
    }
    const gone = removed.splice(0);
    const own = take(ourRest, change.count);
    return change.added ? inOrder(own, gone) : [...inOrder([], gone), ...inOrder(own, take(theirRest, change.count))];
  });
  return [...pairs, ...inOrder([], removed)];
}
