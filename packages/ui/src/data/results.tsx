import { clsx } from "clsx";
import type { ReactNode } from "react";
import { STATUS, type Status } from "../status";
import { TONES } from "../tone";

export type Counts = Partial<Record<Status, number>>;

/** From the start of a bar to its end. */
const ORDER = ["passed", "failed", "rig_fault", "unknown", "cancelled", "running", "queued"] as const;

function present(counts: Counts): { status: Status; count: number }[] {
  return ORDER.map((status) => ({ status, count: counts[status] ?? 0 })).filter(({ count }) => count > 0);
}

/** How a number of runs stand, as one bar. What is still queued is left empty, so it also shows progress. */
export function ResultBar({ counts }: { counts: Counts }): ReactNode {
  const parts = present(counts);
  const label = parts.map(({ status, count }) => `${count} ${STATUS[status].word.toLowerCase()}`).join(", ");
  return (
    <div
      role="img"
      aria-label={label || "No runs"}
      title={label}
      className="flex h-2 gap-px overflow-hidden rounded-full bg-line"
    >
      {parts.map(({ status, count }) => (
        <div
          key={status}
          className={clsx("min-w-0.5", status !== "queued" && TONES[STATUS[status].tone].solid)}
          style={{ flex: count }}
        />
      ))}
    </div>
  );
}

/** The same counts in words. `children` draws one, so that a page can make it a link. */
export function ResultCounts({
  counts,
  children,
}: {
  counts: Counts;
  children(status: Status, words: ReactNode): ReactNode;
}): ReactNode {
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1 tabular-nums">
      {present(counts).map(({ status, count }) => {
        const { icon: Icon, tone, word } = STATUS[status];
        return (
          <li key={status} className={clsx("flex items-center gap-1 font-medium", TONES[tone].text)}>
            <Icon aria-hidden size={13} strokeWidth={2.5} />
            {children(status, `${count.toLocaleString("en")} ${word.toLowerCase()}`)}
          </li>
        );
      })}
    </ul>
  );
}
