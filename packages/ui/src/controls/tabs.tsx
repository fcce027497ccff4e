"use client";

import { clsx } from "clsx";
import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";

export const TAB_LIST_CLASS = "flex shrink-0 gap-4 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]";
/** Also for links that act as tabs, which mark themselves with `aria-current="page"`. */
export const TAB_CLASS =
  "inline-flex h-9 items-center gap-1.5 whitespace-nowrap border-transparent border-b-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink aria-[current=page]:border-ink aria-[current=page]:text-ink";

interface TabsProps<T extends string> {
  label: string;
  value: T;
  tabs: readonly { value: T; label: ReactNode }[];
  onChange(value: T): void;
  className?: string;
  listClassName?: string;
  /** The content of the chosen tab. */
  children: ReactNode;
}

export function Tabs<T extends string>(props: TabsProps<T>): ReactNode {
  const { label, value, tabs, onChange, className, listClassName, children } = props;
  return (
    <Radix.Root
      value={value}
      onValueChange={(chosen) => onChange(tabs.find((tab) => tab.value === chosen)?.value ?? value)}
      className={clsx("flex min-w-0 flex-col", className)}
    >
      <Radix.List aria-label={label} className={clsx(TAB_LIST_CLASS, listClassName)}>
        {tabs.map((tab) => (
          <Radix.Trigger key={tab.value} value={tab.value} className={TAB_CLASS}>
            {tab.label}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} className="min-h-0 flex-1 overflow-auto -outline-offset-2">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
