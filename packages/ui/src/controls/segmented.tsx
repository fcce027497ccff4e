"use client";

import type { LucideIcon } from "lucide-react";
import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";

interface SegmentedProps<T extends string> {
  label: string;
  value: T;
  options: readonly { value: T; label: string; icon?: LucideIcon }[];
  onChange(value: NoInfer<T>): void;
}

/** One choice among a few. */
export function Segmented<T extends string>({ label, value, options, onChange }: SegmentedProps<T>): ReactNode {
  return (
    <RadioGroup.Root
      aria-label={label}
      orientation="horizontal"
      value={value}
      onValueChange={(chosen) => onChange(options.find((option) => option.value === chosen)?.value ?? value)}
      className="inline-flex h-8 max-w-full shrink-0 overflow-x-auto rounded-md border bg-subtle p-0.5"
    >
      {options.map(({ value: option, label: word, icon: Icon }) => (
        <RadioGroup.Item
          key={option}
          value={option}
          className="inline-flex items-center gap-1.5 whitespace-nowrap rounded px-2.5 font-medium text-muted -outline-offset-1 hover:text-ink aria-checked:bg-surface aria-checked:text-ink aria-checked:shadow-xs"
        >
          {Icon && <Icon aria-hidden size={14} />}
          {word}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
