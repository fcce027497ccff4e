"use client";

import { useQuery } from "@tanstack/react-query";
import { API_PREFIX } from "@truetap/protocol";
import { Button, EmptyState, Page, Segmented, Select, Skeleton, Toolbar, VirtualMark } from "@truetap/ui";
import { ChartLine, Download } from "lucide-react";
import type { ReactNode } from "react";
import { FleetFigures } from "@/components/insight/fleet-figures";
import { JobFigures } from "@/components/insight/job-figures";
import { CHART_QUERY, runsLinkFor, type Scope } from "@/components/insight/scope";
import { Trends } from "@/components/insight/trends";
import { Loaded, PendingPage } from "@/components/loaded";
import { useTRPC } from "@/lib/api";
import { useUrlState } from "@/lib/url-state";

const SPANS = [
  { value: "1", label: "24 hours" },
  { value: "7", label: "7 days" },
  { value: "30", label: "30 days" },
  { value: "90", label: "90 days" },
];
const PHONES = [
  { value: "false", label: "Real phones" },
  { value: "true", label: "Virtual" },
];

export default function InsightPage(): ReactNode {
  const overview = useQuery(useTRPC().overview.get.queryOptions());
  if (!overview.data) return <PendingPage title="Insight" query={overview} />;
  const { phones, virtualPhones } = overview.data;
  return <Insight anyVirtual={virtualPhones > 0} allVirtual={virtualPhones > 0 && virtualPhones === phones} />;
}

function Insight({ anyVirtual, allVirtual }: { anyVirtual: boolean; allVirtual: boolean }): ReactNode {
  const trpc = useTRPC();
  const { values, set } = useUrlState({ days: "7", job: "", virtual: `${allVirtual}` });
  const zone = Math.round(-new Date().getTimezoneOffset() / 60);
  const scope: Scope = { days: Number(values.days), zone, virtual: values.virtual === "true" ? "true" : "false" };
  const overTime = useQuery(
    trpc.insight.overTime.queryOptions({ ...scope, job: values.job || undefined }, CHART_QUERY),
  );
  const figures = useQuery(trpc.insight.jobs.queryOptions(scope, CHART_QUERY));
  const runsLink = runsLinkFor(scope, overTime.data?.[0]?.from);
  const names = new Set([...(figures.data?.jobs.map(({ job }) => job) ?? []), values.job].filter(Boolean).sort());
  function chart(job: string): void {
    set({ job }, { push: true });
    window.scrollTo({ top: 0 });
  }
  return (
    <Page
      title="Insight"
      badges={scope.virtual === "true" && <VirtualMark />}
      actions={
        <Button asChild icon={Download}>
          <a href={`${API_PREFIX}/insight.csv?days=${scope.days}&zone=${zone}&virtual=${scope.virtual}`} download>
            Export CSV
          </a>
        </Button>
      }
    >
      <Toolbar>
        <Segmented label="Span" value={values.days} options={SPANS} onChange={(days) => set({ days })} />
        <Select aria-label="Job" value={values.job} onChange={({ target }) => chart(target.value)} className="max-w-56">
          <option value="">All jobs</option>
          {[...names].map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </Select>
        {anyVirtual && !allVirtual && (
          <Segmented label="Phones" value={scope.virtual} options={PHONES} onChange={(virtual) => set({ virtual })} />
        )}
      </Toolbar>
      <Loaded query={overTime} what="the charts" skeleton={<Skeleton className="h-146" />}>
        {(buckets) =>
          buckets.some(({ totals }) => totals) ? (
            <Trends buckets={buckets} runsLink={(filters) => runsLink({ ...filters, job: values.job })} />
          ) : (
            <div className="rounded-lg border bg-surface">
              <EmptyState icon={ChartLine} title="No job finished in this time">
                Pass rates, durations and waits are drawn here as jobs finish.
              </EmptyState>
            </div>
          )
        }
      </Loaded>
      <Loaded query={figures} what="the figures for each job">
        {(found) => found.jobs.length > 0 && <JobFigures figures={found} runsLink={runsLink} onChoose={chart} />}
      </Loaded>
      <FleetFigures scope={scope} runsLink={runsLink} />
    </Page>
  );
}
