import { isDeepStrictEqual } from "node:util";
import type { Outcome, RunEvent } from "@truetap/protocol";
import type { Lab } from "./lab";
import type { Order } from "./orders";

interface StoredRun {
  id: string;
  outcome: Outcome | null;
  cause: string | null;
  attempts: number;
}

interface StoredAttempt {
  id: string;
  runId: string;
  number: number;
  outcome: Outcome | null;
  events: RunEvent[];
}

/** What is still not as it should be once faults have stopped. */
export async function unrest({ database, hosts }: Lab): Promise<string[]> {
  const found = await database.read<{ what: string }>(`
    select id || ' is ' || status as what from runs where status <> 'finished'
    union all select id || ' is ' || state from attempts where state in ('offered', 'started')
    union all select name || ' is offline' from hosts where not online
    union all select name || ' is ' || rig_state from phones where rig_state <> 'ready' or not input_proven
    union all select 'the alert ' || cause || ' is open' from alerts where state <> 'resolved' and ends_by = 'proof'
    order by 1`);
  const undelivered = hosts.flatMap(({ disk }) => [...disk.files.keys()].filter((path) => path.endsWith(".jsonl")));
  return [...found.map(({ what }) => what), ...undelivered];
}

function checkEvents({ watcher }: Lab, stored: StoredAttempt[]): void {
  for (const [id, { sent, acknowledged, host }] of watcher.attempts) {
    const events = stored.find((attempt) => attempt.id === id)?.events ?? [];
    const owed = watcher.forgetful.has(host) ? acknowledged : Math.max(0, ...sent.keys());
    watcher.hold("No event missing", events.length >= owed, `${id} has ${events.length} events of ${owed}`);
    const inOrder = events.every(({ seq }, index) => seq === index + 1);
    watcher.hold("No event missing", inOrder, `${id} has a gap or a repeat`);
    // A host that could not write its disk may tell of the end of an attempt in two ways, before and after a restart.
    const asSent =
      watcher.forgetful.has(host) || events.every((event) => isDeepStrictEqual(event, sent.get(event.seq)));
    watcher.hold("No event missing", asSent, `${id} holds an event that its host never sent`);
  }
}

function checkRun({ watcher, world }: Lab, order: Order, run: StoredRun | undefined, tries: StoredAttempt[]): void {
  const { name, taps, retries, doomed, cancelled } = order;
  const visits = watcher.visits.filter(({ job }) => job === name);
  watcher.hold("No run lost", run !== undefined, `${name} was acknowledged, and is gone`);
  watcher.hold("No write twice", visits.length <= retries + 1, `${name} was begun ${visits.length} times`);
  for (const { presses } of visits)
    watcher.hold("No write twice", presses <= taps, `${name} pressed ${presses} times, not ${taps}`);
  watcher.hold("No run lost", cancelled || run?.outcome !== "cancelled", `${name} was cancelled by nobody`);

  const last = tries.find(({ number }) => number === run?.attempts);
  if (run?.outcome === "passed") {
    const done = !doomed && visits.some(({ presses, closed }) => presses === taps && closed);
    watcher.hold("No pass without a witness", done, `${name} passed, and no phone did it`);
    const ends = last?.events.filter((event) => event.type === "step_finished") ?? [];
    const witnessed = ends.every(({ verdict, claim, witness }) => verdict === "verified" && (!claim || witness));
    const whole = last?.outcome === "passed" && ends.length >= taps + 7;
    watcher.hold("No pass without a witness", witnessed && whole, `${name} passed, and its timeline does not say so`);
  }
  if (run?.outcome === "failed" && !doomed) {
    const ailing = watcher.wasAiling(watcher.attempts.get(last?.id ?? "")?.phone ?? "", 0, world.now);
    watcher.hold("No false failure", ailing, `${name} failed (${run.cause}) on a healthy phone`);
  }
}

/** Compares the database with what the watcher saw, and gives each run's ending. */
export async function checkHistory(lab: Lab, orders: Order[]): Promise<string[]> {
  const { database, watcher } = lab;
  watcher.readPhones();
  const runs = await database.read<StoredRun>("select id, outcome, cause, attempts from runs order by position");
  const attempts = await database.read<StoredAttempt>(`
    select id, run_id as "runId", number, outcome,
      (select coalesce(json_agg(body order by seq), '[]') from events where attempt_id = attempts.id) as events
    from attempts`);
  const [totals] = await database.read<{ runs: number }>(
    "select coalesce(sum(runs), 0)::int as runs from run_totals where scope = 'job'",
  );
  watcher.hold("No run lost", runs.length === orders.length, `${orders.length} requests made ${runs.length} runs`);
  watcher.hold("No run lost", totals?.runs === runs.length, `the charts count ${totals?.runs} of ${runs.length} runs`);
  checkEvents(lab, attempts);
  for (const order of orders) {
    const run = runs.find(({ id }) => id === order.runId);
    const tries = attempts.filter(({ runId }) => runId === order.runId);
    checkRun(lab, order, run, tries);
  }
  return runs.map(({ outcome, cause }) => (cause ? `${outcome} (${cause})` : `${outcome}`));
}
