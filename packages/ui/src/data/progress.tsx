import { Progress } from "radix-ui";
import type { ReactNode } from "react";

/** `share` runs from 0 to 1. */
export function ProgressBar({ label, share }: { label: string; share: number }): ReactNode {
  const percent = Math.round(share * 100);
  return (
    <Progress.Root aria-label={label} value={percent} className="h-1.5 overflow-hidden rounded-full bg-line">
      <Progress.Indicator className="h-full bg-blue transition-[width]" style={{ width: `${percent}%` }} />
    </Progress.Root>
  );
}
