"use client";

import type { Phase, TimelineStep } from "@truetap/protocol";
import { cn, type Status, VirtualList } from "@truetap/ui";
import type { ReactNode } from "react";
import { PHASE_WORDS } from "@/lib/timeline/steps";

const ROW_PX = 30;

export function stepStatus({ verdict, number }: TimelineStep): Status {
  return verdict ?? (number === null ? "queued" : "running");
}

export interface StepRow {
  phase: Phase;
  /** Null for a row with nothing to show, which cannot be chosen. */
  value: number | null;
}

interface StepListProps<Row> {
  rows: readonly Row[];
  chosen: number | undefined;
  onChoose(value: number): void;
  onPreview?(value: number | null): void;
  onScroll?(): void;
  children(row: Row): ReactNode;
}

/** Steps under the headings of their phases. */
export function StepList<Row extends StepRow>(props: StepListProps<Row>): ReactNode {
  const { rows, chosen, onChoose, onPreview, onScroll, children } = props;
  const items = rows.flatMap((row, place): (Row | Phase)[] =>
    row.phase === rows[place - 1]?.phase ? [row] : [row.phase, row],
  );
  const active = items.findIndex((item) => typeof item !== "string" && item.value === chosen);
  return (
    <VirtualList
      label="Steps"
      items={items}
      rowPx={ROW_PX}
      active={active}
      onWheel={onScroll}
      onPointerLeave={() => onPreview?.(null)}
    >
      {(item) => {
        if (typeof item === "string")
          return <h2 className="px-3 pt-2.5 font-medium text-muted text-xs">{PHASE_WORDS[item]}</h2>;
        const { value } = item;
        return (
          <button
            type="button"
            disabled={value === null}
            aria-current={value === chosen ? "step" : undefined}
            onClick={() => value !== null && onChoose(value)}
            onPointerMove={({ pointerType }) => pointerType === "mouse" && onPreview?.(value)}
            className={cn(
              "flex size-full items-center gap-2 px-3 text-left -outline-offset-2 disabled:text-muted",
              value === chosen ? "bg-blue-soft shadow-[inset_2px_0_var(--color-blue)]" : "enabled:hover:bg-subtle",
            )}
          >
            {children(item)}
          </button>
        );
      }}
    </VirtualList>
  );
}
