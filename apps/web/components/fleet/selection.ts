"use client";

import { useState } from "react";
import type { Phone } from "./phones";

export interface Selection {
  /** Only phones that the filters show, so an action never reaches one that is out of sight. */
  phones: Phone[];
  has(phone: Phone): boolean;
  set(phones: readonly Phone[], selected: boolean): void;
  clear(): void;
}

export function useSelection(shown: readonly Phone[]): Selection {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  return {
    phones: shown.filter(({ id }) => ids.has(id)),
    has: ({ id }) => ids.has(id),
    set(phones, selected) {
      const next = new Set(ids);
      for (const { id } of phones) next[selected ? "add" : "delete"](id);
      setIds(next);
    },
    clear: () => setIds(new Set()),
  };
}
