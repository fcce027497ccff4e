"use client";

import { describeStep, type Step, splitStep } from "@truetap/protocol";
import { cn, EmptyState, formatDuration, Panel, STATUS, StatusBadge, TONES } from "@truetap/ui";
import { MousePointerClick } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { Outputs } from "@/lib/api";

export type Session = Outputs["control"]["get"];

/** Each gesture with its verdict, the newest first. What the stack said and what the phone showed stay apart. */
export function GestureLog({ session, pending }: { session: Session; pending: readonly Step[] }): ReactNode {
  const { id, gestures } = session;
  return (
    <Panel
      flush
      title="Gestures"
      actions={
        <Link href={`/runs/${id}`} className="link">
          Timeline
        </Link>
      }
    >
      <p role="status" className="flex h-8 items-center gap-2 border-b bg-canvas px-3 text-muted text-xs">
        <span className="truncate">
          {pending.length > 0
            ? `Proving ${pending.map((step) => describeStep(splitStep(step))).join(", then ")}…`
            : "Each is sent once, then proven by a separate read."}
        </span>
      </p>
      {gestures.length === 0 ? (
        <EmptyState icon={MousePointerClick} title="Nothing done yet">
          Click to tap, hold to press, drag to swipe, or scroll. Your keys go to the phone while its keyboard is up.
        </EmptyState>
      ) : (
        <ol reversed aria-label="Gestures" className="max-h-128 divide-y overflow-y-auto">
          {gestures.toReversed().map(({ number, title, verdict, claim, witness, durationMs }) => (
            <li
              key={number}
              className={cn(
                "flex flex-col gap-0.5 px-3 py-2",
                verdict !== "verified" && TONES[STATUS[verdict].tone].soft,
              )}
            >
              <div className="flex items-center gap-2">
                <Link
                  href={`/runs/${id}?step=${number}`}
                  prefetch={false}
                  className="min-w-0 flex-1 truncate font-medium hover:underline"
                >
                  {title}
                </Link>
                <span className="text-muted text-xs tabular-nums">{formatDuration(durationMs)}</span>
                <StatusBadge plain status={verdict} />
              </div>
              {verdict !== "verified" && claim && <p className="wrap-anywhere text-muted text-xs">{claim}</p>}
              <p className={cn("wrap-anywhere text-xs", verdict === "verified" && "text-muted")}>{witness}</p>
            </li>
          ))}
        </ol>
      )}
    </Panel>
  );
}
