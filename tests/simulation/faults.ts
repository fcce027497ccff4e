import type { Fault } from "@truetap/virtual-iphone";
import type { Lab } from "./lab";
import { clearRoute } from "./network";

/** Does some harm, says what, and gives what ends it. */
type Strike = (lab: Lab, forMs: number) => { what: string; heal?(): unknown } | null;

const PHONE_FAULTS: Fault[] = [
  "locked",
  "input_wedged",
  "queue_hung",
  "runner_silent",
  "no_runner",
  "launch_ignored",
  "tap_reply_lost",
  "tap_late",
  "tap_stalls",
];

const killHost =
  (wipe: boolean): Strike =>
  ({ world, hosts, watcher }) => {
    const host = world.pick(hosts);
    if (!host.life.alive) return null;
    host.life.kill();
    if (wipe) {
      host.disk.files.clear();
      watcher.forgetful.add(host.name);
    }
    return { what: `kill -9 ${host.name}${wipe ? ", and wipe its disk" : ""}`, heal: () => host.boot() };
  };

const STRIKES: Strike[] = [
  killHost(false),
  killHost(false),
  killHost(true),
  ({ world, dashboards }) => {
    const dashboard = world.pick(dashboards);
    if (!dashboard.life.alive) return null;
    dashboard.life.kill();
    return { what: `kill -9 ${dashboard.name}`, heal: () => dashboard.boot() };
  },
  ({ world, dashboards }) => {
    const { life, name } = world.pick(dashboards);
    life.freeze(world.int(500, 8000), "stall");
    return { what: `stall ${name}` };
  },
  ({ world, hosts }, forMs) => {
    const { life, name } = world.pick(hosts);
    const how = world.pick(["stall", "sleep"] as const);
    life.freeze(forMs, how);
    return { what: `${how} ${name}` };
  },
  ({ world, hosts }) => {
    const { route, name } = world.pick(hosts);
    for (const cut of route.cuts) cut();
    return { what: `cut ${name}'s sockets` };
  },
  ({ world, hosts }) => {
    const { route, name } = world.pick(hosts);
    route.severed = true;
    return { what: `sever ${name}'s route`, heal: () => (route.severed = false) };
  },
  ...[0.1, 0.3].map(
    (worst): Strike =>
      ({ world, hosts }) => {
        const { route, name } = world.pick(hosts);
        for (const harm of ["drop", "repeat", "delay"] as const) route[harm] = world.random() * worst;
        return { what: `drop, repeat and delay ${name}'s messages`, heal: () => Object.assign(route, clearRoute()) };
      },
  ),
  ({ world, hosts, watcher }) => {
    const { disk, name } = world.pick(hosts);
    disk.full = true;
    watcher.forgetful.add(name);
    return { what: `fill ${name}'s disk`, heal: () => (disk.full = false) };
  },
  ({ world, hosts, dashboards, database }) => {
    const clock = world.pick([database, ...[...hosts, ...dashboards].map(({ life }) => life)]);
    const byMs = world.pick([-1, 1]) * world.pick([3000, 45_000, 120_000, 3_600_000]);
    clock.skewMs += byMs;
    return { what: `move ${"name" in clock ? clock.name : "the database"}'s clock by ${byMs / 1000} s` };
  },
  ({ database }) => {
    database.down = true;
    return { what: "stop the database", heal: () => (database.down = false) };
  },
  ({ database }) => {
    Object.assign(database, { flakiness: 0.1, slowMs: 40 });
    const heal = (): unknown => Object.assign(database, { flakiness: 0, slowMs: 0 });
    return { what: "slow the database, and lose answers to commits", heal };
  },
  ...[1, 2, 3].map(
    (): Strike =>
      ({ world, hosts, watcher }, forMs) => {
        const [name, iphone] = world.pick(hosts.flatMap(({ phones }) => [...phones]));
        const fault = world.pick(PHONE_FAULTS);
        iphone.faults.add(fault);
        watcher.ailing(name, forMs);
        return { what: `${fault} on ${name}`, heal: () => iphone.faults.delete(fault) };
      },
  ),
];

/** Strikes again and again for `ms`, and resolves once the last harm has healed. */
export async function storm(lab: Lab, ms: number): Promise<void> {
  const { world } = lab;
  const end = world.now + ms;
  // Each seed draws on its own few kinds, which reaches states that an even mix of all of them never would.
  const strikes = [world.pick(STRIKES), ...STRIKES.filter(() => world.chance(0.5))];
  const healing: Promise<unknown>[] = [];
  while (world.now < end) {
    await world.sleep(world.int(200, 7000));
    // A few outlast the lease.
    const forMs = world.chance(0.08) ? world.int(65_000, 130_000) : world.int(200, 12_000);
    const { what, heal } = world.pick(strikes)(lab, forMs) ?? {};
    if (!what) continue;
    world.note(`FAULT ${what}`);
    const healed = world.sleep(forMs).then(() => {
      if (heal) world.note(`HEALED ${what}`);
      heal?.();
    });
    healing.push(healed);
  }
  await Promise.all(healing);
}
