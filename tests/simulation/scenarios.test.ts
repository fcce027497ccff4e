import type { VirtualIphone } from "@truetap/virtual-iphone";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseJob } from "../support/jobs";
import { hasPostgres, startPostgres, type TestPostgres } from "../support/postgres";
import type { Lab, SimulatedHost } from "./lab";
import { boot, inLab, settle } from "./simulate";
import { marker } from "./watcher";
import { World } from "./world";

const ME = { id: "me", name: "Me" };

function withShortcuts(lab: Lab) {
  const { world, database, dashboards, hosts, watcher } = lab;
  const read = <Row = Record<string, unknown>>(text: string) => database.read<Row>(text).then((rows) => [...rows]);
  const runs = () =>
    read("select job_name as job, phone_name as phone, outcome, cause, attempts from runs order by position");
  /** Gives how many seconds it took. */
  const until = async (holds: () => unknown, seconds = 600) => {
    const since = world.now;
    while (!(await holds())) {
      if (world.now - since > seconds * 1000) throw new Error(`Never came: ${holds}`);
      await world.sleep(250);
    }
    return (world.now - since) / 1000;
  };
  const queue = async (name: string, phone?: string, { wait = 0, retries = 0 } = {}) => {
    const steps = [{ open_url: marker(name, "begin") }, ...(wait ? [{ wait }, { open_url: marker(name, "end") }] : [])];
    return dashboards[0]?.fleet?.queueRun({ job: await parseJob({ name, retries, steps }) }, { phone }, ME);
  };
  return {
    ...lab,
    read,
    runs,
    until,
    queue,
    left: hosts[0] as SimulatedHost,
    right: hosts[1] as SimulatedHost,
    begun: (name: string) => until(() => watcher.visits.some(({ job }) => job === name)),
    allFinished: () => until(async () => (await runs()).every(({ outcome }) => outcome)),
    alerts: () => read("select cause, state, count from alerts order by first_at"),
  };
}

describe.runIf(hasPostgres())("the real scheduler and agent, in simulated time", () => {
  let postgres: TestPostgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  const scenario = (name: string, story: (given: ReturnType<typeof withShortcuts>) => Promise<void>) =>
    test(name, () =>
      inLab(new World(1), postgres, async (lab) => {
        await boot(lab);
        await settle(lab);
        await story(withShortcuts(lab));
        await settle(lab);
        expect(lab.watcher.broken).toEqual([]);
      }),
    );

  scenario("a host dies holding a phone: the lease ends, the run is unknown, and the phone is freed", async (lab) => {
    await lab.queue("held", "right-1", { wait: 30 });
    await lab.begun("held");
    lab.right.route.severed = true;
    const offline = async () => (await lab.read("select from hosts where not online")).length > 0;
    expect(await lab.until(offline)).toBeLessThanOrEqual(3);
    lab.right.life.kill();

    const seconds = await lab.allFinished();
    expect(seconds).toBeGreaterThan(70);
    expect(seconds).toBeLessThan(92);
    expect(await lab.runs()).toMatchObject([{ outcome: "unknown", cause: "host_lost", attempts: 1 }]);
    expect(await lab.read("select state from attempts")).toEqual([{ state: "lost" }]);
    expect(await lab.alerts()).toMatchObject([{ cause: "host_lost", state: "open" }]);
    lab.right.route.severed = false;
    await lab.right.boot();
  });

  scenario("the database's clock goes back an hour as a host dies: its lease still ends in time", async (lab) => {
    await lab.queue("held", "right-1", { wait: 30 });
    await lab.begun("held");
    lab.right.life.kill();
    lab.database.skewMs -= 3_600_000;
    expect(await lab.allFinished()).toBeLessThan(95);
    await lab.right.boot();
  });

  scenario("a lost run whose job allows retries goes to another phone", async (lab) => {
    await lab.queue("again", undefined, { wait: 5, retries: 1 });
    await lab.begun("again");
    const host = lab.watcher.visits[0]?.phone === "right-1" ? lab.right : lab.left;
    host.life.kill();
    await lab.allFinished();
    expect(await lab.runs()).toMatchObject([{ outcome: "passed", attempts: 2 }]);
    expect(await lab.read("select outcome from attempts order by number")).toEqual([
      { outcome: "unknown" },
      { outcome: "passed" },
    ]);
    await host.boot();
  });

  scenario("a run outlives a short outage, and late events settle one that was given up", async (lab) => {
    await lab.queue("short", "left-1", { wait: 30 });
    await lab.queue("long", "right-1", { wait: 10 });
    await Promise.all([lab.begun("short"), lab.begun("long")]);
    lab.left.route.severed = lab.right.route.severed = true;
    await lab.world.sleep(20_000);
    lab.left.route.severed = false;
    await lab.allFinished();
    expect(await lab.runs()).toMatchObject([{ outcome: "passed" }, { outcome: "unknown" }]);

    lab.right.route.severed = false;
    await lab.until(async () => (await lab.runs())[1]?.outcome === "passed", 30);
    const totals = await lab.read("select outcome, runs from run_totals where scope = 'job' and runs <> 0");
    expect(totals).toEqual(Array(2).fill({ outcome: "passed", runs: 1 }));
  });

  scenario("a host that is cut off stops writing before the dashboard gives its run up", async (lab) => {
    await lab.queue("fenced", "right-1", { wait: 70 });
    await lab.begun("fenced");
    lab.right.route.severed = true;
    await lab.allFinished();
    lab.right.route.severed = false;
    await lab.until(async () => (await lab.runs())[0]?.cause === "lease_expired");
    expect(lab.watcher.visits).toMatchObject([{ closed: false }]);
  });

  scenario("a dashboard that was away for longer than the lease reaps nothing before hosts can return", async (lab) => {
    await lab.queue("patient", "right-1", { wait: 140 });
    await lab.begun("patient");
    for (const { life } of lab.dashboards) life.kill();
    await lab.world.sleep(120_000);
    for (const dashboard of lab.dashboards) await dashboard.boot();
    await lab.allFinished();
    expect(await lab.runs()).toMatchObject([{ outcome: "passed", attempts: 1 }]);
  });

  scenario("one step outlasts the lease: it is kept, and the next run waits", async (lab) => {
    await lab.queue("slow", "right-1", { wait: 120 });
    await lab.queue("next", "right-1");
    await lab.allFinished();
    expect(await lab.runs()).toMatchObject(Array(2).fill({ outcome: "passed", attempts: 1 }));
    const [slow = 0, next = 0] = lab.watcher.visits.map(({ at }) => at);
    expect(next - slow).toBeGreaterThan(120_000);
  });

  scenario("one phone hangs on every call: the others carry on, and it takes no more work", async (lab) => {
    const hung = lab.left.phones.get("left-1") as VirtualIphone;
    hung.faults.add("runner_silent");
    for (let number = 0; number < 8; number++) await lab.queue(`job${number}`);
    await lab.allFinished();
    const runs = await lab.runs();
    expect(runs).toMatchObject(Array(8).fill({ outcome: "passed" }));
    expect(new Set(runs.map(({ phone }) => phone))).toEqual(new Set(["left-2", "right-1"]));
    hung.faults.delete("runner_silent");
  });

  scenario("a phone locks with forty runs queued: one alert, and no run is scored as failed", async (lab) => {
    const locked = lab.right.phones.get("right-1") as VirtualIphone;
    for (let number = 0; number < 40; number++) await lab.queue(`job${number}`, number % 8 ? undefined : "right-1");
    await lab.begun("job8");
    locked.faults.add("locked");
    await lab.until(async () => (await lab.runs()).filter(({ outcome }) => !outcome).length <= 3);
    await lab.world.sleep(20_000);
    expect(await lab.alerts()).toMatchObject([{ cause: "phone_locked", state: "open" }]);

    locked.faults.delete("locked");
    await lab.allFinished();
    const outcomes = (await lab.runs()).map(({ outcome }) => outcome);
    expect(outcomes).not.toContain("failed");
    expect(outcomes.filter((outcome) => outcome === "passed").length).toBeGreaterThanOrEqual(39);
    expect(await lab.alerts()).toMatchObject([{ state: "resolved" }]);
  });
});
