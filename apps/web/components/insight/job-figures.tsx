import { formatDuration, formatShare, Panel, plural, ResultBar, Table } from "@truetap/ui";
import Link from "next/link";
import type { ReactNode } from "react";
import { RecentResults } from "@/components/history/result-link";
import type { Outputs } from "@/lib/api";
import type { RunsLink } from "./scope";

interface JobFiguresProps {
  figures: Outputs["insight"]["jobs"];
  runsLink: RunsLink;
  onChoose(job: string): void;
}

export function JobFigures({ figures: { jobs, flaky }, runsLink, onChoose }: JobFiguresProps): ReactNode {
  const name = {
    name: "Job",
    cell: ({ job }: { job: string }) => (
      <button
        type="button"
        title={`Chart ${job} alone`}
        onClick={() => onChoose(job)}
        className="max-w-full truncate align-top font-medium hover:underline"
      >
        {job}
      </button>
    ),
  };
  const count = (runs: number, filters: Parameters<RunsLink>[0]): ReactNode =>
    runs > 0 && (
      <Link href={runsLink(filters)} prefetch={false} className="link">
        {runs.toLocaleString("en")}
      </Link>
    );
  return (
    <>
      {flaky.length > 0 && (
        <Panel
          flush
          title="Flaky jobs"
          description="Their results flipped more than once, with the same job file and variables."
        >
          <Table<(typeof flaky)[number]>
            bare
            label="Flaky jobs"
            rows={flaky}
            rowKey={({ job }) => job}
            columns={[
              name,
              {
                name: "Flipped",
                width: 150,
                cell: ({ flips, recent }) => `${flips} times in ${plural(recent.length, "run")}`,
              },
              { name: "Latest results", hideBelow: "sm", cell: ({ recent }) => <RecentResults runs={recent} /> },
            ]}
          />
        </Panel>
      )}
      <Table<(typeof jobs)[number]>
        label="Jobs"
        rows={jobs}
        rowKey={({ job }) => job}
        columns={[
          name,
          {
            name: "Scored results",
            hideBelow: "lg",
            cell: ({ passed, failed }) => <ResultBar counts={{ passed, failed }} />,
          },
          {
            name: "Pass rate",
            width: 76,
            align: "right",
            cell: ({ passed, failed }) => formatShare(passed, passed + failed),
          },
          {
            name: "Runs",
            width: 68,
            align: "right",
            cell: ({ job, passed, failed, unscored }) => count(passed + failed + unscored, { job }),
          },
          {
            name: "Failed",
            width: 68,
            align: "right",
            cell: ({ job, failed }) => count(failed, { job, outcome: "failed" }),
          },
          { name: "Not scored", width: 88, align: "right", hideBelow: "lg", cell: ({ unscored }) => unscored || null },
          {
            name: "Duration",
            width: 92,
            align: "right",
            hideBelow: "sm",
            cell: ({ passed, passedMs }) => passed > 0 && formatDuration(passedMs / passed),
          },
        ]}
      />
    </>
  );
}
