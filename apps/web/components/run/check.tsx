import type { TimelineStep } from "@truetap/protocol";
import { cn, Details, formatDuration, Notice, STATUS, StatusBadge, TONES } from "@truetap/ui";
import type { ReactNode } from "react";
import { eventsOf, holdsSteps, type Turn } from "@/lib/timeline/steps";
import { stepStatus } from "./step-list";

function Statement({ name, className, children }: { name: string; className: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={name} className={cn("min-w-0 flex-1 basis-36 rounded-lg p-2.5", className)}>
      <h3 className="mb-0.5 font-medium text-muted text-xs">{name}</h3>
      <p className="wrap-anywhere font-medium">{children}</p>
    </section>
  );
}

/** What the stack answered and what the phone showed, never merged into one sentence. */
export function ClaimAndWitness({ step }: { step: TimelineStep }): ReactNode {
  const pending = step.verdict === null;
  return (
    <div className="flex flex-wrap gap-2">
      {!holdsSteps(step) && (
        <Statement name="Claim" className="bg-subtle">
          {step.claim ?? (pending ? "Nothing sent yet" : "Nothing was sent")}
        </Statement>
      )}
      <Statement name="Witness" className={TONES[STATUS[stepStatus(step)].tone].soft}>
        {step.witness ?? (pending ? "Reading the phone…" : "No read came back")}
      </Statement>
    </div>
  );
}

export function Check({ step, turn }: { step: TimelineStep; turn: Turn | undefined }): ReactNode {
  const { title, verdict, cause, durationMs, expected, saw, sent, next } = step;
  const rescued = verdict === "verified" ? eventsOf(step.events, "divergence") : [];
  return (
    <div className="flex flex-col gap-3 p-3">
      <div className="flex flex-col gap-1.5">
        <p className="wrap-anywhere font-semibold text-base">{title}</p>
        <p className="flex flex-wrap items-center gap-2 text-muted text-xs tabular-nums">
          <StatusBadge status={stepStatus(step)} />
          {cause && <code>{cause}</code>}
          {verdict && <span>after {formatDuration(durationMs)}</span>}
        </p>
      </div>
      {turn?.text && (
        <blockquote className="wrap-anywhere line-clamp-6 whitespace-pre-line border-l-2 pl-3">
          <span className="block text-muted text-xs">{`${turn.model}, turn ${turn.turn}`}</span>
          {turn.text}
        </blockquote>
      )}
      <ClaimAndWitness step={step} />
      {rescued.map(({ seq, claim, witness }) => (
        <Notice key={seq} tone="orange" icon={STATUS.diverged.icon}>
          {`On the way, ${claim}, but ${witness}. Another route reached the state.`}
        </Notice>
      ))}
      <Details items={{ Expected: expected, Saw: saw, Sent: step.claim && sent, Next: next }} />
    </div>
  );
}
