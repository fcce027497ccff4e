import type { ReactNode } from "react";

export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-flex h-5 min-w-5 items-center justify-center rounded border bg-subtle px-1 font-sans text-muted text-xs">
      {children}
    </kbd>
  );
}
