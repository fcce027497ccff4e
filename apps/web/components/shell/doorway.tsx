import type { ReactNode } from "react";
import { Logo } from "./logo";

interface DoorwayProps {
  title: string;
  description?: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
}

/** The frame of a page that stands outside the dashboard, such as sign-in. */
export function Doorway({ title, description, footer, children }: DoorwayProps): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-sm flex-col items-center gap-6 px-4 pt-[14vh] pb-8">
      <title>{`${title} · Truetap`}</title>
      <Logo />
      <div className="flex w-full flex-col gap-5 rounded-xl border bg-surface p-6 shadow-xs">
        <div className="wrap-anywhere flex flex-col gap-1">
          <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {children}
      </div>
      {footer && <p className="text-balance text-center text-muted text-xs">{footer}</p>}
    </main>
  );
}
