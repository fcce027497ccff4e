"use client";

import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { type MouseEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Skeleton } from "../states/states";

const ROW_HEIGHT_PX = 33;
const WINDOWED_FROM_ROWS = 100;
const SKELETON_ROWS = [1, 2, 3, 4, 5];
const HIDDEN_BELOW = { sm: "max-sm:hidden", md: "max-md:hidden", lg: "max-lg:hidden", xl: "max-xl:hidden" };

export interface Column<Row> {
  /** Unique in its table, and the column's name for screen readers. */
  name: string;
  /** Shown in place of the name. Null shows nothing. */
  header?: ReactNode;
  cell(row: Row): ReactNode;
  /** In pixels. Columns without one share what is left. */
  width?: number;
  align?: "right";
  hideBelow?: keyof typeof HIDDEN_BELOW;
}

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  /** Undefined while loading. */
  rows: readonly Row[] | undefined;
  rowKey(row: Row): string | number;
  /** A shortcut for the mouse. Keep a link in the row for the keyboard. */
  onRowClick?(row: Row): void;
  isSelected?(row: Row): boolean;
  /** Shown in place of the table when there are no rows. */
  empty?: ReactNode;
  /** Without its own border, for use inside a Panel. */
  bare?: boolean;
  /** Draws every row, for a table that does not scroll with the window. */
  whole?: boolean;
}

function cellClass<Row>({ align, hideBelow }: Column<Row>): string {
  return clsx(
    "truncate px-2 first:pl-3 last:pr-3",
    align ? "text-right tabular-nums" : "text-left",
    hideBelow && HIDDEN_BELOW[hideBelow],
  );
}

function isOnRowItself({ target, currentTarget }: MouseEvent<HTMLElement>): boolean {
  return target instanceof Element && currentTarget.contains(target) && !target.closest("a, button, label, select");
}

/** Rows are one line tall, so that a long table can draw only those in view. */
export function Table<Row>(props: TableProps<Row>): ReactNode {
  const { label, columns, rows, rowKey, onRowClick, isSelected, empty, bare, whole } = props;
  const box = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => setTop(Math.round((box.current?.getBoundingClientRect().top ?? 0) + window.scrollY)));
  const count = rows?.length ?? 0;
  const windowed = !whole && count >= WINDOWED_FROM_ROWS;
  const inView = useWindowVirtualizer({
    count,
    enabled: windowed,
    estimateSize: () => ROW_HEIGHT_PX,
    overscan: 12,
    scrollMargin: top,
  }).getVirtualItems();
  const first = inView[0]?.index ?? 0;
  const end = windowed ? first + inView.length : count;

  return (
    <div ref={box} className={clsx("min-w-0 overflow-hidden", !bare && "rounded-lg border bg-surface")}>
      {rows?.length === 0 && empty ? (
        empty
      ) : (
        <table aria-label={label} aria-busy={!rows} aria-rowcount={count + 1} className="w-full table-fixed">
          <thead>
            <tr className="h-8 text-muted text-xs">
              {columns.map((column) => (
                <th
                  key={column.name}
                  scope="col"
                  style={{ width: column.width }}
                  className={clsx(cellClass(column), "font-medium")}
                >
                  {column.header === null ? (
                    <span className="sr-only">{column.name}</span>
                  ) : (
                    (column.header ?? column.name)
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {first > 0 && <tr style={{ height: first * ROW_HEIGHT_PX }} />}
            {rows?.slice(first, end).map((row, index) => (
              <tr
                key={rowKey(row)}
                aria-rowindex={first + index + 2}
                onClick={onRowClick && ((event) => isOnRowItself(event) && onRowClick(row))}
                style={{ height: ROW_HEIGHT_PX }}
                className={clsx(
                  "border-t",
                  isSelected?.(row) ? "bg-blue-soft" : "hover:bg-canvas",
                  onRowClick && "cursor-pointer",
                )}
              >
                {columns.map((column) => (
                  <td key={column.name} className={cellClass(column)}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
            {end < count && <tr style={{ height: (count - end) * ROW_HEIGHT_PX }} />}
            {!rows &&
              SKELETON_ROWS.map((row) => (
                <tr key={row} style={{ height: ROW_HEIGHT_PX }} className="border-t">
                  {columns.map((column) => (
                    <td key={column.name} className={cellClass(column)}>
                      <Skeleton className="h-3 w-2/3" />
                    </td>
                  ))}
                </tr>
              ))}
          </tbody>
        </table>
      )}
    </div>
  );
}
