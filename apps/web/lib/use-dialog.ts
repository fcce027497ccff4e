"use client";

import { type ReactNode, useState } from "react";

type Render = (onClose: () => void) => ReactNode;
export type ShowDialog = (render: Render) => void;

/** Room for one dialog at a time, for a page whose rows each offer several. */
export function useDialog(): { dialog: ReactNode; show: ShowDialog } {
  const [render, setRender] = useState<Render | null>(null);
  return { dialog: render?.(() => setRender(null)), show: (next) => setRender(() => next) };
}
