import { cn, Details, EmptyState, formatDuration, formatTime, Notice } from "@truetap/ui";
import { Unplug } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { type LogLine, offsetOf, rigLogOf } from "@/lib/timeline/log";
import type { Attempt, Timeline } from "./attempt";

export function Log({ lines, since }: { lines: readonly LogLine[]; since: number }): ReactNode {
  if (lines.length === 0) return <EmptyState title="Nothing logged yet" />;
  return (
    <ol aria-label="Call log" className="grid grid-cols-[auto_auto_minmax(0,1fr)] gap-x-3 py-1.5 text-xs">
      {lines.map(({ seq, at, kind, text, bad }) => (
        <li key={seq} className={cn("col-span-3 grid grid-cols-subgrid px-3 py-1", bad && "bg-orange-soft")}>
          <span className="text-right text-muted tabular-nums">{offsetOf(at, since)}</span>
          <span className={cn("font-medium", bad ? "text-orange" : kind === "send" ? "text-blue" : "text-muted")}>
            {kind}
          </span>
          <span className="wrap-anywhere">{text}</span>
        </li>
      ))}
    </ol>
  );
}

export function Rig({ attempt, timeline: { events } }: { attempt: Attempt; timeline: Timeline }): ReactNode {
  const lines = rigLogOf(events);
  const link = (href: string, name: string): ReactNode => (
    <Link href={href} className="link">
      {name}
    </Link>
  );
  return (
    <>
      <div className="flex flex-col gap-3 p-3">
        <Details
          items={{
            Phone: link(`/phones/${attempt.phoneId}`, attempt.phone),
            Host: link(`/hosts/${attempt.hostId}`, attempt.host),
            Contact: attempt.gaps.length === 0 && "The host was heard throughout",
            Rig: lines.length === 0 && "Nothing gave cause to check it",
          }}
        />
        {attempt.gaps.map(({ from, to }) => (
          <Notice key={from} tone="amber" icon={Unplug}>
            {`The host went silent at ${formatTime(from)}${to ? `, for ${formatDuration(to - from)}` : ""}.`}
          </Notice>
        ))}
      </div>
      {lines.length > 0 && <Log lines={lines} since={events[0]?.at ?? 0} />}
    </>
  );
}
