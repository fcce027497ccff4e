import type { RunEvent } from "@truetap/protocol";
import { and, eq, inArray } from "drizzle-orm";
import type { Queryable } from "../database";
import { attempts, events, type Run, runs } from "../schema";

export async function remoteRun(db: Queryable, id: string): Promise<Run | undefined> {
  return (
    await db
      .select()
      .from(runs)
      .where(and(eq(runs.id, id), eq(runs.kind, "remote")))
  )[0];
}

export async function remoteEvents(db: Queryable, runId: string, types: RunEvent["type"][]): Promise<RunEvent[]> {
  const found = await db
    .select({ body: events.body })
    .from(events)
    .innerJoin(attempts, eq(attempts.id, events.attemptId))
    .where(and(eq(attempts.runId, runId), inArray(events.type, types)))
    .orderBy(attempts.number, events.seq);
  return found.map(({ body }) => body);
}
