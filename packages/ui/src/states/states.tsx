import { clsx } from "clsx";
import { CircleAlert, Inbox, type LucideIcon, RefreshCw, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../controls/button";
import { formatTime } from "../format";

export function Skeleton({ className }: { className: string }): ReactNode {
  return <div aria-hidden data-skeleton className={clsx("rounded bg-line/70 motion-safe:animate-pulse", className)} />;
}

interface EmptyStateProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon = Inbox, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="mx-auto flex w-full max-w-lg flex-col items-center gap-1 px-4 py-12 text-center">
      <span className="mb-2 flex size-9 items-center justify-center rounded-lg border bg-canvas text-muted">
        <Icon aria-hidden size={18} />
      </span>
      <p className="font-semibold text-base">{title}</p>
      {children && <div className="wrap-anywhere max-w-full text-muted">{children}</div>}
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/** `what` is a plural, such as "phones". */
export function NoMatches({ what, onClear }: { what: string; onClear(): void }): ReactNode {
  return (
    <EmptyState icon={SearchX} title={`No ${what} match`} action={<Button onClick={onClear}>Clear filters</Button>} />
  );
}

interface ErrorStateProps {
  /** Completes "Could not load …". */
  what: string;
  error: { message: string };
  onRetry(): void;
}

export function ErrorState({ what, error, onRetry }: ErrorStateProps): ReactNode {
  return (
    <div role="alert">
      <EmptyState
        icon={CircleAlert}
        title={`Could not load ${what}`}
        action={
          <Button icon={RefreshCw} onClick={() => onRetry()}>
            Try again
          </Button>
        }
      >
        {error.message}
      </EmptyState>
    </div>
  );
}

export function Reconnecting({ lastUpdate }: { lastUpdate: number }): ReactNode {
  return (
    <div
      role="status"
      className="fixed top-2 left-1/2 z-60 flex h-7 -translate-x-1/2 items-center gap-2 whitespace-nowrap rounded-full border border-amber/30 bg-amber-soft px-3 font-medium text-amber shadow-float"
    >
      <RefreshCw aria-hidden size={13} className="motion-safe:animate-spin" />
      Reconnecting. Last update {formatTime(lastUpdate)}
    </div>
  );
}
