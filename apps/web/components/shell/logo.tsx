import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-[0.9375rem] tracking-tight">
      <svg aria-hidden="true" viewBox="0 0 24 24" fill="none" className="size-6 rounded-md bg-ink stroke-surface">
        <circle cx="12" cy="12" r="7" strokeWidth="1.6" opacity=".45" />
        <path d="m8.6 12.2 2.4 2.4 4.6-5" strokeWidth="2" strokeLinecap="round" strokeLinejoin="round" />
      </svg>
      Truetap
    </span>
  );
}
