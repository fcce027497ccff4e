import { Details } from "@truetap/ui";
import Link from "next/link";
import type { ReactNode } from "react";
import { Loaded } from "@/components/loaded";
import { describeVariables } from "@/lib/variables";
import { type Run, useFrozenJob } from "./attempt";

/** The job as this run froze it, and what it was given. */
export function FrozenJob({ run }: { run: Run }): ReactNode {
  const frozen = useFrozenJob(run.id);
  return (
    <div className="flex flex-col gap-3 p-3">
      <Details
        items={{
          From: run.jobId ? (
            <Link href={`/jobs/${run.jobId}?version=${run.jobVersion}`} className="link">
              The library, version {run.jobVersion}
            </Link>
          ) : (
            "A file, or pasted text"
          ),
          Variables: describeVariables(run.vars),
          Secrets: run.secrets.join(", "),
          Model: run.model,
          Priority: run.priority || null,
        }}
      />
      <Loaded query={frozen} what="the job">
        {(job) => (
          <pre className="wrap-anywhere whitespace-pre-wrap rounded-md bg-subtle p-2.5 text-xs leading-5">
            {job?.source}
          </pre>
        )}
      </Loaded>
    </div>
  );
}
