"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { API_PREFIX } from "@truetap/protocol";
import { Button, EmptyState, NoMatches, Page, useHotkey } from "@truetap/ui";
import { Download, History } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { RUN_COLUMNS } from "@/components/history/columns";
import { Filters } from "@/components/history/filters";
import { leaveTrail } from "@/components/history/trail";
import { QueryTable } from "@/components/query-table";
import { QueueButton } from "@/components/queue/queue-button";
import { ShowOlder } from "@/components/show-older";
import { useTRPC } from "@/lib/api";
import { givenFilters, NO_HISTORY_FILTERS } from "@/lib/history-link";
import { useUrlState } from "@/lib/url-state";

export default function HistoryPage(): ReactNode {
  const router = useRouter();
  const { values, set } = useUrlState(NO_HISTORY_FILTERS);
  const filters = givenFilters(values);
  const query = useInfiniteQuery(
    useTRPC().runs.list.infiniteQueryOptions(filters, {
      getNextPageParam: ({ nextCursor }) => nextCursor,
      placeholderData: keepPreviousData,
    }),
  );
  const runs = query.data?.pages.flatMap((page) => page.runs);
  useEffect(() => leaveTrail(runs?.map(({ id }) => id) ?? []));
  useHotkey("j", "Open the first run", () => runs?.[0] && router.push(`/runs/${runs[0].id}`));
  return (
    <Page
      title="History"
      actions={
        <>
          <Button asChild icon={Download}>
            <a href={`${API_PREFIX}/runs.csv?${new URLSearchParams(filters)}`} download>
              Export CSV
            </a>
          </Button>
          <QueueButton />
        </>
      }
    >
      <Filters filters={values} onChange={set} />
      <QueryTable
        label="Runs"
        query={{ data: runs, error: query.error, refetch: query.refetch }}
        columns={Object.values(RUN_COLUMNS)}
        rowKey={({ id }) => id}
        onRowClick={({ id }) => router.push(`/runs/${id}`)}
        empty={
          Object.keys(filters).length > 0 ? (
            <NoMatches what="runs" onClear={() => set(NO_HISTORY_FILTERS)} />
          ) : (
            <EmptyState icon={History} title="Nothing has run yet">
              Every use of a phone is kept here with its timeline: jobs, people and models alike.
            </EmptyState>
          )
        }
      />
      <ShowOlder query={query} />
    </Page>
  );
}
