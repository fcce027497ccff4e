"use client";

import type { MouseEvent, ReactNode } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import type { Tone } from "../tone";

const TICK = { fill: "var(--color-muted)", fontSize: 11 };

export interface Series<Point> {
  name: string;
  tone: Tone;
  /** Null leaves a gap. */
  value(point: Point): number | null;
}

interface TimeChartProps<Point> {
  label: string;
  /** Bars of several series are stacked. */
  kind: "bars" | "line";
  points: readonly Point[];
  series: readonly Series<Point>[];
  /** The top of the axis, where it is fixed. */
  max?: number;
  nameOf(point: Point): string;
  format(value: number): string;
  onChoose(point: Point): void;
}

/** Arrow keys move along it, and a click or Enter chooses a point. */
export function TimeChart<Point>({
  label,
  kind,
  points,
  series,
  max,
  nameOf,
  format,
  onChoose,
}: TimeChartProps<Point>): ReactNode {
  let pointed: Point | undefined;
  const choose = (): void => void (pointed && onChoose(pointed));
  // A finger, or a quick pointer, clicks before the chart has noticed it hover.
  const chooseBar = ({ payload }: { payload?: Point }, _index: number, event: MouseEvent): void => {
    event.stopPropagation();
    if (payload) onChoose(payload);
  };
  return (
    // The chart takes the focus, and has no event of its own for Enter.
    <figure aria-label={label} className="h-44 w-full" onKeyDown={({ key }) => key === "Enter" && choose()}>
      <ResponsiveContainer>
        <ComposedChart
          data={[...points]}
          title={label}
          margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
          style={{ cursor: "pointer" }}
          onClick={({ activeIndex }) => {
            pointed = points[Number(activeIndex ?? Number.NaN)];
            choose();
          }}
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis
            dataKey={nameOf}
            scale="band"
            tick={TICK}
            tickLine={false}
            stroke="var(--color-edge)"
            minTickGap={24}
            height={22}
          />
          <YAxis
            domain={[0, max ?? "auto"]}
            tickFormatter={format}
            allowDecimals={false}
            niceTicks="snap125"
            tick={TICK}
            tickLine={false}
            axisLine={false}
            width="auto"
          />
          <Tooltip
            isAnimationActive={false}
            filterNull={false}
            cursor={{ stroke: "var(--color-edge)" }}
            content={({ activeIndex }) => {
              const point = points[Number(activeIndex ?? Number.NaN)];
              pointed = point;
              return (
                point && (
                  <div
                    role="status"
                    className="rounded-md border bg-surface px-2.5 py-2 text-xs tabular-nums shadow-float"
                  >
                    <p className="mb-1 font-semibold">{nameOf(point)}</p>
                    {series.map(({ name, tone, value }) => {
                      const found = value(point);
                      return (
                        <p key={name} className="flex items-center gap-1.5">
                          <span className="size-2 rounded-xs" style={{ background: `var(--color-${tone}-fill)` }} />
                          <span className="mr-3 flex-1 text-muted">{name}</span>
                          {found === null ? "–" : format(found)}
                        </p>
                      );
                    })}
                  </div>
                )
              );
            }}
          />
          {series.map(({ name, tone, value }) => {
            const shared = { name, dataKey: value, fill: `var(--color-${tone}-fill)`, isAnimationActive: false };
            return kind === "bars" ? (
              <Bar key={name} {...shared} stackId="all" maxBarSize={36} onClick={chooseBar} />
            ) : (
              <Line key={name} {...shared} stroke={shared.fill} strokeWidth={2} dot={{ r: 2 }} />
            );
          })}
        </ComposedChart>
      </ResponsiveContainer>
    </figure>
  );
}
