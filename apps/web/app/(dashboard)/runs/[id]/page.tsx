"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { PendingPage } from "@/components/loaded";
import { HISTORY_LINK, RunView } from "@/components/run/run-view";
import { WorkbenchSkeleton } from "@/components/run/workbench";
import { useTRPC } from "@/lib/api";

export default function RunPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const run = useQuery(useTRPC().runs.get.queryOptions({ id }));
  if (run.data) return <RunView run={run.data} />;
  return <PendingPage title="Run" parent={HISTORY_LINK} query={run} skeleton={<WorkbenchSkeleton />} />;
}
