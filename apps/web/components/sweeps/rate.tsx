import type { Score } from "@truetap/protocol";
import type { ReactNode } from "react";

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function describeInterval({ low, high }: Score): string {
  return low === null || high === null ? "" : `${Math.round(low * 100)}–${percent(high)}`;
}

/** The pass rate as a dot on a line from 0 to 100%, inside its interval. Bands that overlap do not rank models. */
export function RateBand({ score: { passRate, low, high } }: { score: Score }): ReactNode {
  if (passRate === null || low === null || high === null) return null;
  return (
    <div aria-hidden className="relative mx-1.5 flex h-3 items-center">
      <div className="h-px w-full bg-edge" />
      <div
        className="absolute h-1.5 rounded-full bg-blue/30"
        style={{ left: `${low * 100}%`, right: `${(1 - high) * 100}%` }}
      />
      <div className="-translate-x-1/2 absolute size-2.5 rounded-full bg-blue" style={{ left: `${passRate * 100}%` }} />
    </div>
  );
}
