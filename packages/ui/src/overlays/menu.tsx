"use client";

import { clsx } from "clsx";
import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

interface MenuProps {
  label: string;
  /** A button. Three dots by default. */
  trigger?: ReactElement;
  children: ReactNode;
}

export function Menu({ label, trigger, children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild aria-label={label}>
        {trigger ?? (
          <button
            type="button"
            className="inline-flex size-6 shrink-0 items-center justify-center rounded-md align-middle text-muted hover:bg-subtle hover:text-ink"
          >
            <Ellipsis aria-hidden size={16} />
          </button>
        )}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 min-w-44 rounded-lg border bg-surface p-1 shadow-float"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  checked?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, checked, children, ...rest }: MenuItemProps): ReactNode {
  return (
    <DropdownMenu.Item
      {...(checked === undefined ? {} : { role: "menuitemradio", "aria-checked": checked })}
      className={clsx(
        "flex h-7.5 cursor-pointer select-none items-center gap-2 rounded-md px-2 outline-none data-disabled:cursor-default data-highlighted:bg-subtle data-disabled:opacity-50",
        danger && "text-red",
      )}
      {...rest}
    >
      {Icon && <Icon aria-hidden size={14} className={clsx(!danger && "text-muted")} />}
      {children}
      {checked && <Check aria-hidden size={14} className="ml-auto" />}
    </DropdownMenu.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className="-mx-1 my-1 h-px bg-line" />;
}
