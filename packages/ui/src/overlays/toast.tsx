"use client";

import { CircleAlert, Info, X } from "lucide-react";
import { Toast } from "radix-ui";
import type { ReactNode } from "react";
import { createStore } from "../store";

const SHOWN_MAX = 4;
const toasts = createStore<{ id: number; message: ReactNode; error: boolean }[]>([]);
let lastId = 0;

export function toast(message: ReactNode, { error = false } = {}): void {
  toasts.update((shown) => [...shown, { id: ++lastId, message, error }].slice(-SHOWN_MAX));
}

export function Toaster(): ReactNode {
  return (
    <Toast.Provider>
      {toasts.useValue().map(({ id, message, error }) => (
        <Toast.Root
          key={id}
          duration={error ? 10_000 : 4000}
          onOpenChange={() => toasts.update((shown) => shown.filter((other) => other.id !== id))}
          className="flex items-start gap-2 rounded-lg border bg-surface p-3 shadow-float"
        >
          {error ? (
            <CircleAlert aria-hidden size={16} className="mt-0.5 shrink-0 text-red" />
          ) : (
            <Info aria-hidden size={16} className="mt-0.5 shrink-0 text-muted" />
          )}
          <Toast.Description className="wrap-anywhere min-w-0 flex-1">{message}</Toast.Description>
          <Toast.Close aria-label="Dismiss" className="rounded p-0.5 text-muted hover:text-ink">
            <X aria-hidden size={14} />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className="fixed right-3 bottom-3 z-60 flex w-88 max-w-[calc(100vw-1.5rem)] flex-col gap-2 outline-none" />
    </Toast.Provider>
  );
}
