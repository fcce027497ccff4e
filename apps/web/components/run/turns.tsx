import { cn, formatDuration, plural, StatusBadge } from "@truetap/ui";
import type { ReactNode } from "react";
import type { Turn } from "@/lib/timeline/steps";
import { stepStatus } from "./step-list";

interface TurnsProps {
  turns: readonly Turn[];
  chosen: number;
  onChoose(step: number): void;
}

/** What a model said and called, turn by turn, with what the phone made of each call. */
export function Turns({ turns, chosen, onChoose }: TurnsProps): ReactNode {
  return (
    <ol aria-label="Model turns" className="divide-y">
      {turns.map(({ seq, turn, model, text, calls, steps, inputTokens, outputTokens, durationMs }) => (
        <li
          key={seq}
          className={cn("flex flex-col gap-1.5 p-3", steps.some(({ number }) => number === chosen) && "bg-blue-soft")}
        >
          <p className="flex flex-wrap gap-x-2 text-muted text-xs tabular-nums">
            <span className="font-semibold text-ink">Turn {turn}</span>
            <span className="min-w-0 flex-1 basis-12 truncate">{model}</span>
            {`${plural(inputTokens, "token")} in, ${outputTokens.toLocaleString("en")} out · ${formatDuration(durationMs)}`}
          </p>
          {text && <p className="wrap-anywhere whitespace-pre-line">{text}</p>}
          {calls.map(({ tool, input }, place) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a call has no identity but its place
            <code key={place} className="wrap-anywhere rounded bg-subtle px-2 py-1 text-xs">
              <strong>{tool}</strong> {JSON.stringify(input)}
            </code>
          ))}
          {steps.map((step) => (
            <button
              key={step.number}
              type="button"
              onClick={() => onChoose(step.number)}
              className="flex gap-2 text-left hover:underline"
            >
              <StatusBadge plain status={stepStatus(step)} />
              <span className="wrap-anywhere min-w-0 text-muted">{step.witness}</span>
            </button>
          ))}
        </li>
      ))}
    </ol>
  );
}
