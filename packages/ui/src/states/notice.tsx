import { clsx } from "clsx";
import { CircleAlert, Info, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "../tone";

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}

/** A sentence or two that must not be missed. A red one is announced to screen readers. */
export function Notice({ tone = "grey", icon, action, children }: NoticeProps): ReactNode {
  const Icon = icon ?? (tone === "red" ? CircleAlert : Info);
  return (
    <div
      role={tone === "red" ? "alert" : undefined}
      className={clsx("flex flex-wrap items-center gap-x-3 gap-y-2 rounded-lg px-3 py-2", TONES[tone].soft)}
    >
      <div className="flex min-w-0 flex-1 basis-56 gap-2">
        <Icon aria-hidden size={15} className={clsx("mt-0.5 shrink-0", TONES[tone].text)} />
        <div className="wrap-anywhere min-w-0 whitespace-pre-line">{children}</div>
      </div>
      {action}
    </div>
  );
}
