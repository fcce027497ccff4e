import { z } from "zod";
import { Phase } from "../job/job";
import type { TimelineStep } from "./timeline";
import { Outcome, RunStatus, Verdict } from "./words";

const words = z.string().nullable();

export const StepReport = z.object({
  number: z.int().nullable(),
  phase: Phase,
  action: z.string(),
  title: z.string(),
  /** Null only while the run is not finished. */
  verdict: Verdict.nullable(),
  cause: words,
  durationMs: z.number(),
  claim: words,
  witness: words,
  expected: words,
  saw: words,
  sent: words,
  next: words,
});
export type StepReport = z.infer<typeof StepReport>;

/** A run as `--json` and the HTTP API give it. */
export const RunReport = z.object({
  id: z.string(),
  job: z.string(),
  phone: words,
  virtual: z.boolean(),
  status: RunStatus,
  outcome: Outcome.nullable(),
  cause: words,
  message: words,
  attempts: z.int(),
  durationMs: z.number().nullable(),
  /** Why a queued run has not started. */
  waitingFor: words.optional(),
  /** ISO 8601. */
  queuedAt: z.string().optional(),
  /** The run's page on the dashboard. */
  url: z.string().optional(),
  steps: z.array(StepReport).optional(),
});
export type RunReport = z.infer<typeof RunReport>;

export function reportSteps(steps: readonly TimelineStep[]): StepReport[] {
  return steps.map((step) => StepReport.parse({ ...step, durationMs: Math.round(step.durationMs) }));
}

/** The step that stopped the run: the innermost one, when steps are nested. */
export function stoppingStep<T extends Pick<StepReport, "verdict" | "action">>(steps: readonly T[]): T | undefined {
  const stopped = steps.filter(
    ({ verdict }) => verdict === "diverged" || verdict === "failed" || verdict === "unknown",
  );
  return stopped.find(({ action }) => action !== "group" && action !== "repeat") ?? stopped[0];
}

/** A headline, then what was expected, seen and sent, and what to do next. */
export function explainStep(step: Omit<StepReport, "number">, phone: string | null): string {
  const ended = step.verdict === "unknown" ? "ended unknown" : step.verdict;
  const headline = `${step.title}${phone ? ` on ${phone}` : ""} ${ended} after ${(step.durationMs / 1000).toFixed(1)} s`;
  const lines = (["expected", "saw", "sent", "next"] as const).flatMap((key) =>
    step[key] ? [`  ${key.padEnd(10)}${step[key]}`] : [],
  );
  return [step.cause ? `${headline} (${step.cause})` : headline, ...lines].join("\n");
}
