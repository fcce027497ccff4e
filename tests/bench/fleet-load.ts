// A whole fleet at work, then all of it reconnecting at once. Flags: --seconds 600 --hosts 100
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { until } from "../support/process";
import { type HeldAttempt, rigReport, type ScriptedHost, tapEvents } from "../support/scripted-host";
import { openRunPage } from "./fleet-page";
import { jobOf, onBench, percentile, randomHash, residentMb, tails, verdict } from "./support";

const options = { seconds: { type: "string", default: "600" }, hosts: { type: "string", default: "100" } } as const;
const { values } = parseArgs({ options });
const [SECONDS, HOSTS] = [Number(values.seconds), Number(values.hosts)];
const PHONES_EACH = 10;
const PAGES = 5;
const STEPS = 40;
/** The wait before each event of a tap on a real phone, in ms. An event with none shares a message with the one before. */
const PACE = [10, 60, 240, 500, 600, 80, 0];
const STEP_MS = PACE.reduce((sum, ms) => sum + ms);

let working = true;
const told = { events: 0, runs: 0 };

/** As the host agent does, it keeps one message of each attempt in flight, and what comes meanwhile shares the next. */
async function work(host: ScriptedHost, attempt: HeldAttempt, steps: number): Promise<void> {
  const { rig: key } = attempt.offer;
  const become = (from: "ready" | "busy", to: "ready" | "busy", phase: string, cause: string): void => {
    host.send({ type: "rig_transition", key, at: Date.now(), from, to, phase, cause, message: "" });
    host.report([rigReport(key, { state: to })]);
  };
  become("ready", "busy", "held", "run_started");
  for (let step = 1; step <= steps && working; step++)
    for (const [index, event] of tapEvents(step, randomHash()).entries()) {
      if (PACE[index]) await sleep(PACE[index] * (0.9 + Math.random() * 0.2));
      attempt.record(event);
    }
  await attempt.finish();
  told.events += attempt.events.length;
  told.runs++;
  attempt.events.length = 0;
  become("busy", "ready", "ready", "run_finished");
}

await onBench(
  async ({ dashboard, sql, addHosts }) => {
    const hosts = await addHosts(HOSTS, PHONES_EACH);
    const phones = HOSTS * PHONES_EACH;
    let newest = "";
    for (const host of hosts)
      host.work = (attempt) => {
        newest = attempt.offer.runId;
        // The first runs are of every length, so that phones do not all finish together.
        return work(host, attempt, host.started.length <= PHONES_EACH ? Math.ceil(Math.random() * STEPS) : STEPS);
      };
    for (let left = Math.ceil(phones * (2 + (SECONDS + 30) / ((STEPS * STEP_MS) / 1000))); left > 0; left -= 2000) {
      const plan = { jobs: [jobOf("Checkout", STEPS)] as [{ source: string }], repeats: 2000 };
      await dashboard.trpc.queue.add.mutate({ plan });
    }
    await until(() => hosts.every(({ started }) => started.length >= PHONES_EACH), "every phone to be busy");

    const late: number[] = [];
    const pages = Array.from({ length: PAGES }, () => openRunPage(dashboard, (ms) => late.push(ms)));
    const following = pages.map(async (page) => {
      while (working) await page.follow(newest);
    });
    const stored = async (): Promise<number> => (await sql`select sum(last_seq)::int as n from attempts`)[0]?.n;
    const [storedBefore, since] = [await stored(), performance.now()];
    const memory: number[] = [];
    const busy: number[] = [];
    while (memory.length < SECONDS / 5) {
      await sleep(5000);
      memory.push(residentMb(dashboard.pid));
      busy.push((await sql`select count(*)::int as n from attempts where state = 'started'`)[0]?.n);
    }
    const rate = Math.round(((await stored()) - storedBefore) / ((performance.now() - since) / 1000));
    const offline = (await sql`select from host_contacts where not online`).length;
    console.log(
      `${HOSTS} hosts and ${phones} phones for ${SECONDS} s: ${percentile(busy, 0.5)} busy, ${rate} events a second`,
    );
    verdict(`Event to page: ${tails(late)}`, "250 ms at p99", percentile(late, 0.99) < 250);
    verdict(`Hosts wrongly offline: ${offline}`, "none", offline === 0);
    const thirds = [0, 1, 2].map((third) =>
      Math.max(...memory.filter((_, at) => Math.floor((3 * at) / memory.length) === third)),
    );
    verdict(`Dashboard's memory, most in each third: ${thirds.join(", ")} MB`, "500 MB", Math.max(...thirds) < 500);

    const back: number[] = [];
    const comeBack = async (): Promise<void> => {
      const cutAt = performance.now();
      await Promise.all(hosts.map((host) => host.connect(dashboard.url)));
      back.push((performance.now() - cutAt) / 1000);
      await sleep(5000);
    };
    for (let round = 0; round < 3; round++) {
      for (const host of hosts) host.close();
      await comeBack();
    }
    await dashboard.kill();
    await dashboard.start();
    await comeBack();
    const [a, b, c, afterKill] = back.map((seconds) => seconds.toFixed(1));
    verdict(
      `All hosts back, under that load: ${a}, ${b} and ${c} s, and ${afterKill} s after a kill -9`,
      "10 s",
      Math.max(...back) < 10,
    );

    await sql`update hosts set hold = 'draining'`;
    await sleep(1000);
    working = false;
    await until(() => told.runs === hosts.flatMap(({ started }) => started).length, "every run to finish");
    await Promise.all(following);
    for (const page of pages) await page.close();
    const [kept] =
      await sql`select (select count(*)::int from events) as events, count(*)::int as runs from runs where outcome = 'passed' and attempts = 1`;
    const whole = kept?.events === told.events && kept.runs === told.runs;
    verdict(
      `Stored ${kept?.events} of ${told.events} events, and ${kept?.runs} of ${told.runs} runs`,
      "nothing lost",
      whole,
    );
  },
  { pages: true },
);
