import { clsx } from "clsx";
import type { ReactNode } from "react";

interface PageProps {
  title: string;
  /** A link to the list that this page belongs to. */
  parent?: ReactNode;
  /** Beside the title. */
  badges?: ReactNode;
  /** Under the title. */
  summary?: ReactNode;
  actions?: ReactNode;
  /** For a page that must fit the window. */
  dense?: boolean;
  children: ReactNode;
}

/** A page's heading and body. It also names the browser's tab. */
export function Page({ title, parent, badges, summary, actions, dense, children }: PageProps): ReactNode {
  return (
    <div className={clsx("flex min-w-0 flex-col p-4 md:px-6 md:py-5", dense ? "gap-3" : "gap-4")}>
      <title>{`${title} · Truetap`}</title>
      <header className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-64">
          <div className="flex min-h-8 flex-wrap items-center gap-x-2">
            {parent && (
              <span className="flex gap-2 text-lg text-muted *:hover:text-ink">
                {parent}
                <span aria-hidden className="font-light">
                  /
                </span>
              </span>
            )}
            <h1 className="wrap-anywhere min-w-0 font-semibold text-lg tracking-tight">{title}</h1>
            {badges}
          </div>
          {summary && <div className="wrap-anywhere text-muted">{summary}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface PanelProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table or a list that draws its own. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, description, actions, flush, className, children }: PanelProps): ReactNode {
  return (
    <section aria-label={title} className={clsx("min-w-0 overflow-hidden rounded-lg border bg-surface", className)}>
      <div className="flex min-h-10 flex-wrap items-center justify-between gap-x-4 gap-y-2 border-b px-3 py-1.5">
        <div className={clsx("min-w-0 flex-1 basis-32", description && "py-1 max-sm:basis-full")}>
          <h2 className="font-semibold">{title}</h2>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      <div className={clsx(!flush && "p-3")}>{children}</div>
    </section>
  );
}

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap items-center gap-2">{children}</div>;
}

/** Names beside their values. An entry with no value is left out. */
export function Details({ items }: { items: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[max-content_minmax(0,1fr)] gap-x-5 gap-y-1.5">
      {Object.entries(items)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
