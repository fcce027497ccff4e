"use client";

import { useQuery } from "@tanstack/react-query";
import {
  Badge,
  Button,
  type Column,
  EmptyState,
  NoMatches,
  Page,
  RelativeTime,
  SearchInput,
  Segmented,
  Toolbar,
} from "@truetap/ui";
import { FileCode, Plus } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { RecentResults } from "@/components/history/result-link";
import { QueryTable } from "@/components/query-table";
import { QueueButton } from "@/components/queue/queue-button";
import { type Outputs, useTRPC } from "@/lib/api";
import { useCan } from "@/lib/session";
import { useUrlState } from "@/lib/url-state";

type Job = Outputs["jobs"]["list"][number];

const SHELVES = [
  { value: "current", label: "Current" },
  { value: "archived", label: "Archived" },
];

const COLUMNS: Column<Job>[] = [
  {
    name: "Job",
    cell: ({ id, name, tags }) => (
      <div className="flex items-center gap-1.5">
        <Link
          href={`/jobs/${id}`}
          prefetch={false}
          title={name}
          className="mr-0.5 max-w-full shrink-0 truncate font-medium hover:underline"
        >
          {name}
        </Link>
        {tags.map((tag) => (
          <Badge key={tag}>{tag}</Badge>
        ))}
      </div>
    ),
  },
  {
    name: "Description",
    hideBelow: "lg",
    cell: ({ description }) => (
      <span title={description ?? undefined} className="text-muted">
        {description}
      </span>
    ),
  },
  { name: "Latest results", width: 224, hideBelow: "sm", cell: ({ recent }) => <RecentResults runs={recent} /> },
  { name: "Version", width: 68, align: "right", hideBelow: "xl", cell: ({ version }) => version },
  {
    name: "Saved",
    width: 92,
    align: "right",
    hideBelow: "xl",
    cell: ({ updatedAt }) => <RelativeTime at={updatedAt} />,
  },
];

const RUN: Column<Job> = {
  name: "Run",
  header: null,
  width: 84,
  align: "right",
  cell: ({ name }) => (
    <QueueButton
      variant="secondary"
      size="sm"
      aria-label={`Run ${name}`}
      className="align-middle"
      initial={{ jobs: [name] }}
    >
      Run
    </QueueButton>
  ),
};

export default function JobsPage(): ReactNode {
  const router = useRouter();
  const { values, set } = useUrlState({ q: "", shelf: "current" });
  const archived = values.shelf === "archived";
  const jobs = useQuery(useTRPC().jobs.list.queryOptions({ archived }));
  const words = values.q.trim().toLowerCase();
  const shown = jobs.data?.filter(({ name, description, tags }) =>
    [name, description, ...tags].join(" ").toLowerCase().includes(words),
  );
  const create = useCan("member") && (
    <Button asChild variant="primary" icon={Plus}>
      <Link href="/jobs/new">New job</Link>
    </Button>
  );
  return (
    <Page title="Jobs" actions={create}>
      <Toolbar>
        <SearchInput label="Search jobs" value={values.q} onChange={(q) => set({ q })} />
        <Segmented label="Shelf" value={values.shelf} options={SHELVES} onChange={(shelf) => set({ shelf })} />
      </Toolbar>
      <QueryTable
        label="Jobs"
        query={{ data: shown, error: jobs.error, refetch: jobs.refetch }}
        columns={archived ? COLUMNS : [...COLUMNS, RUN]}
        rowKey={({ id }) => id}
        onRowClick={({ id }) => router.push(`/jobs/${id}`)}
        empty={
          jobs.data?.length ? (
            <NoMatches what="jobs" onClear={() => set({ q: "" })} />
          ) : (
            <EmptyState icon={FileCode} title={archived ? "No job is archived" : "No saved jobs yet"}>
              {!archived && "Write one, paste a Maestro flow, or take control of a phone and save what you did."}
            </EmptyState>
          )
        }
      />
    </Page>
  );
}
