// From a request to queue a run to its offer at a free phone's host, with 10,000 others waiting. Flags: --runs 1000
import { parseArgs } from "node:util";
import type { ScriptedHost } from "../support/scripted-host";
import { jobOf, onBench, percentile, tails, verdict } from "./support";

const RUNS = Number(parseArgs({ options: { runs: { type: "string", default: "1000" } } }).values.runs);
const WARM_UP = 50;

await onBench(async ({ dashboard, sql, addHosts }) => {
  await addHosts(99, 10, { state: "busy", model: "iPhone 15" });
  const [free] = (await addHosts(1, 10)) as [ScriptedHost];
  const queue = (phones: ({ each: object } | { any: object })[], repeats: number) =>
    dashboard.trpc.queue.add.mutate({ plan: { jobs: [jobOf("Waits")], phones, repeats } });
  // About half ask for one phone each, and the rest for any of a kind, in fifty different ways.
  await queue([{ each: { model: "iPhone 15" } }], 5);
  await queue(
    Array.from({ length: 50 }, (_, minor) => ({ any: { model: "iPhone 15", ios: `>=18.${minor}` } })),
    101,
  );
  const waiting = (await sql`select from runs where status = 'queued'`).length;

  const waits: number[] = [];
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    const since = performance.now();
    const offered = free.next("offer").then(() => waits.push(performance.now() - since));
    await Promise.all([offered, dashboard.queue(jobOf("Goes").source)]);
    await (await free.attempt(run)).finish();
  }
  const measured = waits.slice(WARM_UP);
  verdict(
    `Enqueue to offer, with ${waiting} waiting: ${tails(measured)}`,
    "50 ms at p99",
    percentile(measured, 0.99) < 50,
  );
});
