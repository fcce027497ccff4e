import { z } from "zod";

export const Verdict = z.enum(["verified", "diverged", "failed", "unknown", "skipped", "not_run"]);
export type Verdict = z.infer<typeof Verdict>;

export const Outcome = z.enum(["passed", "failed", "rig_fault", "unknown", "cancelled"]);
export type Outcome = z.infer<typeof Outcome>;

export const RunStatus = z.enum(["queued", "running", "finished"]);
export type RunStatus = z.infer<typeof RunStatus>;

export const PhoneState = z.enum(["ready", "busy", "recovering", "needs_person", "paused", "offline"]);
export type PhoneState = z.infer<typeof PhoneState>;

/** A stable snake_case code. The set is open, so that a newer host's causes are stored as they come. */
export const Cause = z.string().regex(/^[a-z][a-z0-9_]{0,63}$/);

/** SHA-256 of a piece of evidence, in lower-case hex. */
export const EvidenceHash = z.string().regex(/^[0-9a-f]{64}$/);

export const EXIT = { passed: 0, failed: 1, refused: 2, notScored: 3 } as const;

/** Only these count for or against an app or a model. */
export function isScored(outcome: Outcome | null): boolean {
  return outcome === "passed" || outcome === "failed";
}

export function exitCodeFor(outcomes: readonly (Outcome | null)[]): number {
  if (outcomes.includes("failed")) return EXIT.failed;
  return outcomes.every(isScored) ? EXIT.passed : EXIT.notScored;
}
