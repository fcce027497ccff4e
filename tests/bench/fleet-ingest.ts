// Events through the gateway, flat out, beside a raw batched INSERT of the same rows. Flags: --rounds 7
import { parseArgs } from "node:util";
import type { EventBody } from "@truetap/protocol";
import { until } from "../support/process";
import { tapEvents } from "../support/scripted-host";
import { jobOf, onBench, percentile, spread, verdict } from "./support";

const ROUNDS = Number(parseArgs({ options: { rounds: { type: "string", default: "7" } } }).values.rounds);
const ATTEMPTS = 100;
const MESSAGES_EACH = 10;
const STEPS_IN_MESSAGE = 7;
const RAW_BATCH = 1000;

async function perSecond(count: number, work: () => Promise<unknown>): Promise<number> {
  const since = performance.now();
  await work();
  return count / ((performance.now() - since) / 1000);
}

await onBench(async ({ dashboard, sql, addHosts }) => {
  const hosts = await addHosts(ATTEMPTS / 10, 10);
  await dashboard.trpc.queue.add.mutate({ plan: { jobs: [jobOf("Checkout")], repeats: ATTEMPTS } });
  await until(() => hosts.every(({ started }) => started.length === 10));
  const attempts = hosts.flatMap(({ started }) => started);
  await sql`create table raw_events (like events including all, foreign key (attempt_id) references attempts)`;

  const message: EventBody[] = Array.from({ length: STEPS_IN_MESSAGE }, (_, step) => tapEvents(step + 1)).flat();
  const each = MESSAGES_EACH * message.length;
  const rates: [number, number][] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const ours = await perSecond(ATTEMPTS * each, () =>
      Promise.all(
        attempts.map(async (attempt) => {
          for (let sent = 0; sent < MESSAGES_EACH; sent++) await attempt.tell(...message);
        }),
      ),
    );
    const rows = attempts.flatMap(({ offer, events }) =>
      events.slice(-each).map((body) => ({ id: offer.attemptId, seq: body.seq, type: body.type, body })),
    );
    const raw = await perSecond(rows.length, async () => {
      for (let from = 0; from < rows.length; from += RAW_BATCH)
        await sql`insert into raw_events (attempt_id, seq, type, body) select * from
          jsonb_to_recordset(${JSON.stringify(rows.slice(from, from + RAW_BATCH))}::text::jsonb) row(id text, seq int, type text, body jsonb)`;
    });
    // The first round warms both up.
    if (round > 0) rates.push([ours, raw]);
  }
  const ratios = rates.map(([ours, raw]) => ours / raw);
  const [ours, raw] = [0, 1].map((side) =>
    Math.round(
      percentile(
        rates.map((pair) => pair[side] ?? 0),
        0.5,
      ),
    ),
  );
  verdict(
    `Event ingest: ${spread(ratios)} of a raw INSERT, ${ours} against ${raw} a second`,
    "0.5 or more",
    percentile(ratios, 0.5) >= 0.5,
  );
});
