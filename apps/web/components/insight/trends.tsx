"use client";

import { formatDuration, formatShare, Panel, type Tone } from "@truetap/ui";
import { TimeChart } from "@truetap/ui/chart";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import type { Outputs } from "@/lib/api";
import type { RunsLink } from "./scope";

type Bucket = Outputs["insight"]["overTime"][number];
type Totals = NonNullable<Bucket["totals"]>;

const HOUR_MS = 3_600_000;

function nameOf({ from, to }: Bucket): string {
  const middle = new Date((from + to) / 2);
  return to - from > HOUR_MS
    ? middle.toLocaleDateString(undefined, { day: "numeric", month: "short" })
    : new Date(from).toLocaleTimeString(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

function ratio(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}

function duration(ms: number | null): string {
  return ms === null ? "–" : formatDuration(ms);
}

interface Trend {
  title: string;
  kind: "bars" | "line";
  max?: number;
  /** The figure for the whole span, and what it is. */
  headline(totals: Totals): [string, string];
  format(value: number): string;
  series: { name: string; tone: Tone; of(totals: Totals): number | null }[];
}

const TRENDS: Trend[] = [
  {
    title: "Runs",
    kind: "bars",
    headline: ({ passed, failed, unscored }) => [
      (passed + failed + unscored).toLocaleString("en"),
      `${passed.toLocaleString("en")} passed, ${failed.toLocaleString("en")} failed, ${unscored.toLocaleString("en")} not scored`,
    ],
    format: (count) => count.toLocaleString("en"),
    series: [
      { name: "Passed", tone: "green", of: ({ passed }) => passed },
      { name: "Failed", tone: "red", of: ({ failed }) => failed },
      { name: "Not scored", tone: "grey", of: ({ unscored }) => unscored },
    ],
  },
  {
    title: "Pass rate",
    kind: "line",
    max: 100,
    headline: ({ passed, failed }) => [
      formatShare(passed, passed + failed),
      "without rig faults, unknown and cancelled runs",
    ],
    format: (percent) => formatShare(percent, 100),
    series: [{ name: "Pass rate", tone: "green", of: ({ passed, failed }) => ratio(100 * passed, passed + failed) }],
  },
  {
    title: "Duration",
    kind: "line",
    headline: ({ passedMs, passed }) => [duration(ratio(passedMs, passed)), "the mean of a run that passed"],
    format: formatDuration,
    series: [{ name: "Mean duration", tone: "blue", of: ({ passedMs, passed }) => ratio(passedMs, passed) }],
  },
  {
    title: "Queue wait",
    kind: "line",
    headline: ({ waitMs, started }) => [duration(ratio(waitMs, started)), "the mean from queued to started"],
    format: formatDuration,
    series: [{ name: "Mean wait", tone: "amber", of: ({ waitMs, started }) => ratio(waitMs, started) }],
  },
];

function sum(buckets: readonly Bucket[]): Totals {
  const whole = { passed: 0, failed: 0, unscored: 0, started: 0, waitMs: 0, durationMs: 0, passedMs: 0 };
  for (const { totals } of buckets)
    for (const key of Object.keys(whole) as (keyof Totals)[]) whole[key] += totals?.[key] ?? 0;
  return whole;
}

export function Trends({ buckets, runsLink }: { buckets: readonly Bucket[]; runsLink: RunsLink }): ReactNode {
  const router = useRouter();
  const whole = sum(buckets);
  return (
    <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
      {TRENDS.map(({ title, headline, series, ...chart }) => {
        const [figure, meaning] = headline(whole);
        return (
          <Panel key={title} title={title}>
            <p className="mb-2 flex flex-wrap items-baseline gap-x-2 text-muted tabular-nums">
              <span className="font-semibold text-2xl text-ink tracking-tight">{figure}</span>
              {meaning}
            </p>
            <TimeChart
              {...chart}
              label={`${title} over time`}
              points={buckets}
              nameOf={nameOf}
              series={series.map(({ of, ...look }) => ({
                ...look,
                value: ({ totals }: Bucket) => totals && of(totals),
              }))}
              onChoose={({ from, to }) =>
                router.push(runsLink({ from: new Date(from).toISOString(), to: new Date(to).toISOString() }))
              }
            />
          </Panel>
        );
      })}
    </div>
  );
}
