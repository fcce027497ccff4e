"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { formatDateTime, formatRelative, type Moment } from "../format";

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

// One timer serves every age on the page.
function everySecond(listener: () => void): () => void {
  listeners.add(listener);
  timer ??= setInterval(() => {
    for (const tick of listeners) tick();
  }, 1000);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
}

/** Something worked out from the time. The component renders again only when the result changes. */
export function useTicking<T extends string | number | boolean>(read: (now: number) => T): T {
  const snapshot = (): T => read(Math.ceil(Date.now() / 1000) * 1000);
  return useSyncExternalStore(everySecond, snapshot, snapshot);
}

export function RelativeTime({ at }: { at: Moment }): ReactNode {
  return (
    <time dateTime={new Date(at).toISOString()} title={formatDateTime(at)} className="whitespace-nowrap tabular-nums">
      {useTicking((now) => formatRelative(at, now))}
    </time>
  );
}
