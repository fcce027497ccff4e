"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { JOBS_LINK, JobWorkspace } from "@/components/jobs/job-workspace";
import { PendingPage } from "@/components/loaded";
import { useTRPC } from "@/lib/api";

export default function JobPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const job = useQuery(useTRPC().jobs.get.queryOptions({ id }));
  return job.data ? <JobWorkspace job={job.data} /> : <PendingPage title="Job" parent={JOBS_LINK} query={job} />;
}
