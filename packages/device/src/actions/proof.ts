import type { AttemptResult, Rect, Target } from "@truetap/protocol";

/** What an action found when it was verified. */
export interface Proof {
  witness: string;
  regions?: Rect[];
  aimedAt?: Target;
  appeared?: Target;
}

export interface Shortfall {
  verdict: "diverged" | "failed" | "unknown";
  cause: string;
  /** Completes a sentence that begins with the step's title, such as "changed nothing". */
  summary: string;
  expected: string;
  saw: string;
  next: string;
  /** When it differs from `saw`. */
  witness?: string;
  regions?: Rect[];
  /**
   * Whether input must be probed before the job is blamed. After a `write` any failed probe blames the rig.
   * A `search` claims nothing, so only a drag that fails on the home screen does.
   */
  suspect?: "write" | "search";
}

/** Ends a step that was not verified. */
export class Unproven extends Error {
  constructor(readonly shortfall: Shortfall) {
    super(shortfall.summary);
  }
}

/** Nothing was sent, and the screen may have changed: the action starts again from a new read. */
export class LookAgain extends Error {}

/** Ends the whole run, with no teardown. */
export class RunEnded extends Error {
  constructor(readonly result: AttemptResult) {
    super(result.message ?? result.outcome);
  }
}

export function alreadySo(what: string): Proof {
  return { witness: `already so: ${what}` };
}

export function countReads(count: number): string {
  return count === 1 ? "1 read" : `${count} reads`;
}

export function inSeconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}
