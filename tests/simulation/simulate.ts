import type { TestPostgres } from "../support/postgres";
import { checkHistory, unrest } from "./checker";
import { SimulatedDatabase } from "./database";
import { storm } from "./faults";
import { type Lab, SimulatedDashboard, SimulatedHost } from "./lab";
import { placeOrder } from "./orders";
import { steadyPixels } from "./pixels";
import { Watcher } from "./watcher";
import { World } from "./world";

const STORM_MS = 45_000;
const RUNS = 8;
const RECOVERY_MS = 15 * 60_000;

export interface Simulated {
  /** Each promise that was not kept. */
  broken: string[];
  endings: string[];
  fingerprint: string;
  seconds: number;
}

export interface SimulationOptions {
  /** Given each line of the story as it happens. */
  print?(line: string): void;
  /** Interferes before anything starts, to show that the checker would notice. */
  sabotage?(lab: Lab): void;
}

/** Enrols and starts every machine. */
export async function boot({ database, dashboards, hosts }: Lab): Promise<void> {
  for (const { name } of hosts)
    await database.read(`insert into hosts (id, name, token_hash) values ('${name}', '${name}', '${name}')`);
  for (const machine of [...dashboards, ...hosts]) await machine.boot();
}

/** Waits for every run to finish and every phone to be free, which is a broken promise if it never happens. */
export async function settle(lab: Lab): Promise<void> {
  const deadline = lab.world.now + RECOVERY_MS;
  do await lab.world.sleep(5000);
  while ((await unrest(lab)).length > 0 && lab.world.now < deadline);
  if (lab.world.now >= deadline) lab.watcher.hold("All ends well", false, (await unrest(lab)).join(", "));
}

/** Plays a story in a world with one or two dashboards, and two hosts: `left` with two phones and `right` with one. */
export async function inLab<T>(world: World, postgres: TestPostgres, story: (lab: Lab) => Promise<T>): Promise<T> {
  const url = await postgres.createDatabase();
  const database = await SimulatedDatabase.open(world, url);
  const lab: Lab = { world, database, watcher: new Watcher(world), dashboards: [], hosts: [] };
  for (const name of ["east", "west"].slice(0, world.int(1, 2))) lab.dashboards.push(new SimulatedDashboard(lab, name));
  lab.hosts.push(new SimulatedHost(lab, "left", 2), new SimulatedHost(lab, "right", 1));
  const restorePixels = steadyPixels(world);
  try {
    return await world.play(() => story(lab));
  } finally {
    restorePixels();
    await database.close();
    await postgres.dropDatabase(url);
  }
}

/** One seed: runs are queued in a storm of faults, the fleet is left in peace, and then everything is checked. */
export function simulate(seed: number, postgres: TestPostgres, options: SimulationOptions = {}): Promise<Simulated> {
  const world = new World(seed, options.print);
  return inLab(world, postgres, async (lab) => {
    options.sabotage?.(lab);
    await boot(lab);
    const placed = Promise.all(Array.from({ length: RUNS }, (_, index) => placeOrder(lab, `job${index}`, STORM_MS)));
    await storm(lab, STORM_MS);
    const orders = await placed;
    world.note("The faults have stopped");
    await settle(lab);
    const endings = await checkHistory(lab, orders);
    return { broken: lab.watcher.broken, endings, fingerprint: world.fingerprint(), seconds: world.now / 1000 };
  });
}
