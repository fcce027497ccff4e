"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { EmptyState, NoMatches, RelativeTime, SearchInput } from "@truetap/ui";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { QueryTable } from "@/components/query-table";
import { ShowOlder } from "@/components/show-older";
import { type Outputs, useTRPC } from "@/lib/api";
import { useUrlState } from "@/lib/url-state";

type Entry = Outputs["audit"]["list"]["entries"][number];

function describeDetail({ detail }: Entry): string {
  return Object.entries(detail ?? {})
    .flatMap(([name, value]) => (value === null ? [] : [`${name}: ${value}`]))
    .join(", ");
}

export default function AuditPage(): ReactNode {
  const { values, set } = useUrlState({ q: "" });
  const log = useInfiniteQuery(
    useTRPC().audit.list.infiniteQueryOptions(
      { search: values.q || undefined },
      { getNextPageParam: ({ nextCursor }) => nextCursor, placeholderData: keepPreviousData },
    ),
  );
  return (
    <>
      <SearchInput label="Search the audit log" value={values.q} onChange={(q) => set({ q })} />
      <QueryTable
        label="Audit entries"
        query={{ ...log, data: log.data?.pages.flatMap(({ entries }) => entries) }}
        rowKey={({ id }) => id}
        empty={
          values.q ? (
            <NoMatches what="entries" onClear={() => set({ q: "" })} />
          ) : (
            <EmptyState icon={ScrollText} title="Nothing recorded yet" />
          )
        }
        columns={[
          { name: "When", width: 92, cell: ({ at }) => <RelativeTime at={at} /> },
          { name: "Who", cell: ({ actor }) => <span className="font-medium">{actor}</span> },
          { name: "Did", cell: ({ action }) => <code className="text-xs">{action}</code> },
          { name: "To", hideBelow: "sm", cell: ({ subject }) => <span title={subject}>{subject}</span> },
          {
            name: "Detail",
            hideBelow: "lg",
            cell: (entry) => (
              <span title={describeDetail(entry)} className="text-muted">
                {describeDetail(entry)}
              </span>
            ),
          },
          {
            name: "From",
            width: 120,
            hideBelow: "xl",
            cell: ({ address }) => <span className="text-muted">{address}</span>,
          },
        ]}
      />
      <ShowOlder query={log} />
    </>
  );
}
