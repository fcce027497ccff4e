import { ErrorState, Table } from "@truetap/ui";
import type { ComponentProps, ReactNode } from "react";
import type { Loadable } from "./loaded";

interface QueryTableProps<Row> extends Omit<ComponentProps<typeof Table<Row>>, "rows"> {
  query: Loadable<readonly Row[]>;
}

/** A table of a query's rows: skeleton rows while it loads, and the reason with a retry when it cannot. */
export function QueryTable<Row>({ query, empty, ...table }: QueryTableProps<Row>): ReactNode {
  const error = query.data ? null : query.error;
  return (
    <Table
      {...table}
      rows={error ? [] : query.data}
      empty={error ? <ErrorState what={table.label.toLowerCase()} error={error} onRetry={query.refetch} /> : empty}
    />
  );
}
