"use client";

import { cn, formatDateTime, formatDuration, STATUS, type Status, TONES, useTicking } from "@truetap/ui";
import type { ReactNode } from "react";

const SPAN_MS = 24 * 60 * 60 * 1000;
const REDRAW_MS = 10_000;

interface StateStripProps {
  /** Newest first. */
  changes: readonly { id: number; at: string; to: Status }[];
}

/** The last day as one bar. Time before the oldest change is left blank, since nothing is known of it. */
export function StateStrip({ changes }: StateStripProps): ReactNode {
  const now = useTicking((time) => Math.ceil(time / REDRAW_MS) * REDRAW_MS);
  const start = now - SPAN_MS;
  const spans = changes
    .map(({ id, at, to }, index) => {
      const next = changes[index - 1];
      return { id, to, from: Math.max(start, Date.parse(at)), until: next ? Date.parse(next.at) : now };
    })
    .filter(({ from, until }) => until > from);
  const totals = [...Map.groupBy(spans, ({ to }) => to)].map(([state, own]) => ({
    ...STATUS[state],
    ms: own.reduce((sum, { from, until }) => sum + until - from, 0),
  }));
  return (
    <div className="flex flex-col gap-1.5 border-b p-3 text-muted text-xs">
      <div aria-hidden className="relative h-5 overflow-hidden rounded bg-subtle">
        {spans.map(({ id, to, from, until }) => (
          <div
            key={id}
            title={`${STATUS[to].word} from ${formatDateTime(from)}`}
            className={cn("absolute inset-y-0 min-w-0.5", TONES[STATUS[to].tone].solid)}
            style={{ right: `${(100 * (now - until)) / SPAN_MS}%`, width: `${(100 * (until - from)) / SPAN_MS}%` }}
          />
        ))}
      </div>
      <div className="flex flex-wrap gap-x-3">
        <span className="mr-auto">Last 24 hours</span>
        {totals.map(({ word, tone, ms }) => (
          <span key={word} className="flex items-center gap-1 tabular-nums">
            <span className={cn("size-2 rounded-xs", TONES[tone].solid)} />
            {word} {formatDuration(ms)}
          </span>
        ))}
      </div>
    </div>
  );
}
