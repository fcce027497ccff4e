"use client";

import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Field, Select } from "./fields";

export interface PickOption {
  value: string;
  label: string;
  /** A heading in the list. */
  group?: string;
}

interface PicksProps {
  label: string;
  /** What the list says while nothing is chosen, and once something is. */
  none: string;
  more: string;
  options: readonly PickOption[];
  chosen: readonly string[];
  onChange(chosen: string[]): void;
}

/** Any number of choices from a long list, in the order in which they were made. */
export function Picks({ label, none, more, options, chosen, onChange }: PicksProps): ReactNode {
  const groups = Map.groupBy(
    options.filter(({ value }) => !chosen.includes(value)),
    ({ group }) => group,
  );
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <Field label={label}>
        <Select value="" onChange={({ target }) => onChange([...chosen, target.value])}>
          <option value="">{chosen.length > 0 ? more : none}</option>
          {[...groups].map(([group, own]) => {
            const listed = own.map((option) => (
              <option key={option.value} value={option.value}>
                {option.label}
              </option>
            ));
            return group ? (
              <optgroup key={group} label={group}>
                {listed}
              </optgroup>
            ) : (
              listed
            );
          })}
        </Select>
      </Field>
      <ul aria-label="Chosen" className="flex flex-wrap gap-1.5 empty:hidden">
        {chosen.map((value) => {
          const name = options.find((option) => option.value === value)?.label ?? value;
          return (
            <li key={value} className="flex h-7 max-w-full items-center rounded-md bg-blue-soft pl-2 font-medium">
              <span className="truncate">{name}</span>
              <button
                type="button"
                aria-label={`Remove ${name}`}
                onClick={() => onChange(chosen.filter((other) => other !== value))}
                className="rounded-md p-1.5 text-muted hover:text-ink"
              >
                <X aria-hidden size={13} />
              </button>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
