import { ErrorState, Page, Skeleton } from "@truetap/ui";
import type { ReactNode } from "react";

export interface Loadable<T> {
  data: T | undefined;
  error: { message: string } | null;
  refetch(): unknown;
}

interface LoadedProps<T> {
  query: Loadable<T>;
  /** Completes "Could not load …". */
  what: string;
  skeleton?: ReactNode;
  children(data: T): ReactNode;
}

/** A query's three states. A refresh that fails keeps the old data in place. */
export function Loaded<T>({ query, what, skeleton, children }: LoadedProps<T>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (query.error) return <ErrorState what={what} error={query.error} onRetry={query.refetch} />;
  return skeleton ?? <Skeleton className="h-40" />;
}

interface PendingPageProps extends Pick<LoadedProps<unknown>, "query" | "skeleton"> {
  /** The kind of thing, such as "Run". */
  title: string;
  parent?: ReactNode;
}

/** The page of one thing, while that thing is loading or could not be loaded. */
export function PendingPage({ title, parent, ...loaded }: PendingPageProps): ReactNode {
  return (
    <Page title={title} parent={parent}>
      <Loaded {...loaded} what={`this ${title.toLowerCase()}`}>
        {() => null}
      </Loaded>
    </Page>
  );
}
