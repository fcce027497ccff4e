"use client";

import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { foldSteps, type RunEvent, type TimelineStep } from "@truetap/protocol";
import { useMemo } from "react";
import type { Loadable } from "@/components/loaded";
import { type Outputs, useTRPC, useTRPCClient } from "@/lib/api";
import { hasStarted, type StartedStep } from "@/lib/timeline/steps";

export type Run = Outputs["runs"]["get"];
export type Attempt = Run["attempts"][number];

export interface Timeline {
  events: RunEvent[];
  /** Every step, with those of the job that never started. */
  steps: TimelineStep[];
  started: StartedStep[];
  over: boolean;
}

/** Each refetch adds only what is new, so following a long run costs no more than following a short one. */
function useEvents(runId: string, attempt: number | undefined): UseQueryResult<RunEvent[]> {
  const client = useTRPCClient();
  return useQuery({
    queryKey: [["timeline", "whole"], { input: { runId, attempt } }],
    structuralSharing: false,
    async queryFn({ client: cache, queryKey }) {
      let known = cache.getQueryData<RunEvent[]>(queryKey) ?? [];
      while (attempt !== undefined) {
        const { events, more } = await client.timeline.events.query({ runId, attempt, after: known.at(-1)?.seq });
        if (events.length > 0) known = known.concat(events as RunEvent[]);
        if (!more) break;
      }
      return known;
    },
  });
}

export function useFrozenJob(id: string): UseQueryResult<Outputs["runs"]["job"], { message: string }> {
  return useQuery(useTRPC().runs.job.queryOptions({ id }, { staleTime: "static" }));
}

/** Without an attempt, the job's steps as they are still to come. */
export function useTimeline(run: Run, attempt: Attempt | undefined): Loadable<Timeline> {
  const events = useEvents(run.id, attempt?.number);
  const frozen = useFrozenJob(run.id);
  const state = attempt?.state ?? (run.status === "finished" ? "lost" : "started");
  const data = useMemo(() => {
    if (!events.data || frozen.data === undefined) return undefined;
    // The run and its events are read apart. A step is not called unknown just because its end is still on the way.
    const over = state === "lost" || events.data.at(-1)?.type === "attempt_finished";
    const steps = foldSteps(frozen.data?.job ?? null, events.data, over);
    return { events: events.data, steps, started: steps.filter(hasStarted), over };
  }, [events.data, frozen.data, state]);
  return {
    data,
    error: events.error ?? frozen.error,
    refetch: () => Promise.all([events.refetch(), frozen.refetch()]),
  };
}
