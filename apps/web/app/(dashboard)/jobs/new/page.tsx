import type { ReactNode } from "react";
import { JobWorkspace } from "@/components/jobs/job-workspace";

export default function NewJobPage(): ReactNode {
  return <JobWorkspace />;
}
