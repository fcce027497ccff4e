import { once } from "node:events";
import { existsSync } from "node:fs";
import { open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { Worker } from "node:worker_threads";
import { lockFolder } from "@truetap/folder-lock";
import postgres from "postgres";
import { type Connection, DatabaseRefused, PLANNING } from "../connection";
import { workerSocket } from "./worker-socket";

const CHECKPOINT_EVERY_MS = 60_000;
/** A table is vacuumed once this share of it has changed, as Postgres's own autovacuum would do. */
const CHANGED_SHARE = 0.2;
const CHANGED_ROWS_MIN = 500;

async function startWorker(dir: string): Promise<Worker> {
  const worker = new Worker(new URL("./database-worker.js", import.meta.url), { workerData: { dir }, execArgv: [] });
  await once(worker, "message");
  return worker;
}

async function stopWorker(worker: Worker): Promise<void> {
  if (worker.threadId === -1) return;
  worker.postMessage("close");
  await once(worker, "exit");
}

async function sync(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

/** A first start that is killed leaves files that never open again, so they are made aside and then renamed. */
async function initialise(dir: string, data: string): Promise<void> {
  const staged = join(dir, "initialising");
  await rm(staged, { recursive: true, force: true });
  await stopWorker(await startWorker(staged));
  for (const name of await readdir(staged, { recursive: true })) await sync(join(staged, name));
  await rename(staged, data);
  await sync(dir);
}

/** PGlite has no background processes: left alone, its log and its dead rows grow for ever. */
export async function maintain(client: postgres.Sql): Promise<void> {
  const changed = await client<{ name: string }[]>`
    select relname as name from pg_stat_user_tables
    where greatest(n_dead_tup, n_mod_since_analyze) > ${CHANGED_ROWS_MIN}::int + ${CHANGED_SHARE}::float * n_live_tup`;
  for (const { name } of changed) await client`vacuum (analyze) ${client(name)}`;
  await client`checkpoint`;
}

export async function connectEmbedded(dir: string, onError: (error: unknown) => void): Promise<Connection> {
  const lock = await lockFolder(dir);
  const data = join(dir, "data");
  let worker: Worker;
  try {
    if (!existsSync(data)) await initialise(dir, data);
    worker = await startWorker(data);
  } catch (cause) {
    await lock.release();
    const next = "Check that the disk has room and the folder is yours, or restore a backup into a new folder.";
    throw new DatabaseRefused(`The embedded database in ${dir} would not open`, cause, next);
  }
  worker.on("error", onError);

  const listeners = new Map<string, ((payload: string) => void)[]>();
  let socket: Duplex | undefined;
  const client = postgres({
    host: "embedded",
    user: "postgres",
    database: "postgres",
    ssl: false,
    max: 1,
    max_lifetime: null,
    onnotice: false,
    // The client would look a new type up through a second connection, whatever `max` says.
    fetch_types: false,
    socket: () => {
      if (worker.threadId === -1) throw new Error("The embedded database has stopped. Start the dashboard again.");
      // Two sockets would each read the other's answers.
      if (socket && !socket.destroyed) throw new Error("The embedded database takes only one connection.");
      socket = workerSocket(worker);
      return socket;
    },
    onnotify: (channel, payload) => {
      for (const listener of listeners.get(channel) ?? []) listener(payload);
    },
  });
  for (const [name, value] of Object.entries({ TimeZone: "UTC", ...PLANNING }))
    await client`select set_config(${name}, ${value}, false)`;
  const maintenance = setInterval(() => maintain(client).catch(onError), CHECKPOINT_EVERY_MS).unref();

  return {
    kind: "embedded",
    client,
    // There is only one connection, so it listens too.
    listen: async (channel, onNotify, onListen) => {
      listeners.set(channel, [...(listeners.get(channel) ?? []), onNotify]);
      await client`listen ${client(channel)}`;
      onListen?.();
    },
    close: async () => {
      clearInterval(maintenance);
      await client.end({ timeout: 5 });
      await stopWorker(worker);
      await lock.release();
    },
  };
}
