"use client";

import { clsx } from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import { Slot } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { Tooltip } from "../overlays/tooltip";

const BASE =
  "inline-flex shrink-0 select-none items-center justify-center gap-1.5 whitespace-nowrap rounded-md border font-medium disabled:opacity-50";

const VARIANTS = {
  primary: "border-transparent bg-ink text-surface hover:bg-ink/85",
  secondary: "border-edge bg-surface text-ink shadow-xs hover:bg-subtle",
  ghost: "border-transparent text-muted hover:bg-subtle hover:text-ink",
  danger: "border-transparent bg-red text-surface hover:bg-red/90",
};

interface ButtonProps extends ComponentProps<"button"> {
  variant?: keyof typeof VARIANTS;
  size?: "sm" | "md";
  icon?: LucideIcon;
  busy?: boolean;
  /** Gives the button's look to its one child, such as a link. */
  asChild?: boolean;
}

export function Button({
  variant = "secondary",
  size = "md",
  icon,
  busy,
  asChild,
  className,
  children,
  disabled,
  ...rest
}: ButtonProps): ReactNode {
  const Root = asChild ? Slot.Root : "button";
  const Icon = busy ? LoaderCircle : icon;
  return (
    <Root
      type={asChild ? undefined : "button"}
      disabled={disabled || busy}
      className={clsx(BASE, VARIANTS[variant], size === "sm" ? "h-6.5 px-2 text-xs" : "h-8 px-3", className)}
      {...rest}
    >
      {Icon && <Icon aria-hidden size={size === "sm" ? 13 : 14} className={clsx(busy && "motion-safe:animate-spin")} />}
      <Slot.Slottable>{children}</Slot.Slottable>
    </Root>
  );
}

interface IconButtonProps extends ComponentProps<"button">, Pick<ButtonProps, "variant" | "size"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({
  icon: Icon,
  label,
  variant = "ghost",
  size = "md",
  className,
  ...rest
}: IconButtonProps): ReactNode {
  return (
    <Tooltip content={label}>
      <button
        type="button"
        aria-label={label}
        className={clsx(BASE, VARIANTS[variant], size === "sm" ? "size-6" : "size-8", className)}
        {...rest}
      >
        <Icon aria-hidden size={size === "sm" ? 14 : 16} />
      </button>
    </Tooltip>
  );
}
