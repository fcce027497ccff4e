"use client";

import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import { Slot } from "radix-ui";
import { type ComponentProps, type ReactElement, type ReactNode, useId } from "react";

const BOX =
  "min-w-0 rounded-md border border-edge bg-surface text-ink placeholder:text-muted focus-visible:-outline-offset-1 disabled:opacity-50 aria-invalid:border-red";

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input className={clsx(BOX, "h-8 px-2.5", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return <textarea className={clsx(BOX, "px-2.5 py-1.5", className)} {...rest} />;
}

/** The browser's own list, which phones and screen readers already handle well. */
export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className={clsx("relative inline-flex min-w-0", className)}>
      <select className={clsx(BOX, "h-8 w-full appearance-none truncate pr-7 pl-2.5")} {...rest} />
      <ChevronDown aria-hidden size={14} className="pointer-events-none absolute top-2.25 right-2 text-muted" />
    </span>
  );
}

/** Without children it needs an `aria-label`. */
export function Checkbox({ children, className, ...rest }: ComponentProps<"input">): ReactNode {
  return (
    <label className={clsx("inline-flex cursor-pointer items-center gap-2 align-middle", className)}>
      <input type="checkbox" className="size-3.5 shrink-0 cursor-pointer accent-blue" {...rest} />
      {children}
    </label>
  );
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string | null;
  className?: string;
  /** One Input, Select or Textarea. */
  children: ReactElement;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <Slot.Root id={id} aria-describedby={note ? `${id}-note` : undefined} aria-invalid={error ? true : undefined}>
        {children}
      </Slot.Root>
      {note && (
        <p id={`${id}-note`} className={clsx("text-xs", error ? "text-red" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}
