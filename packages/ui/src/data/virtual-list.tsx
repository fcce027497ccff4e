"use client";

import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";

interface VirtualListProps<Item> extends Pick<ComponentProps<"div">, "className" | "onWheel" | "onPointerLeave"> {
  label: string;
  items: readonly Item[];
  rowPx: number;
  /** The index of a row to keep in view. */
  active?: number;
  children(item: Item): ReactNode;
}

/** A list that scrolls within its box, and draws only the rows in view. */
export function VirtualList<Item>({
  label,
  items,
  rowPx,
  active = -1,
  className,
  children,
  ...rest
}: VirtualListProps<Item>): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => box.current,
    estimateSize: () => rowPx,
    overscan: 20,
    scrollPaddingStart: rowPx,
    scrollPaddingEnd: rowPx,
  });
  useEffect(() => {
    if (active >= 0) list.scrollToIndex(active);
  }, [list, active]);
  return (
    <div ref={box} className={clsx("overflow-y-auto", className)} {...rest}>
      <ol aria-label={label} className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <li key={index} className="absolute inset-x-0" style={{ top: start, height: rowPx }}>
            {children(items[index] as Item)}
          </li>
        ))}
      </ol>
    </div>
  );
}
