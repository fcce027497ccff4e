import { createRequire, syncBuiltinESMExports } from "node:module";
import type { WorkerOptions } from "node:worker_threads";

// Commits twenty rows to the embedded database in the given folder, and reports how often its thread called fsync.
const syncs = new Int32Array(new SharedArrayBuffer(4));
const COUNTING = `
  const fs = require("node:fs");
  const { syncs, url } = require("node:worker_threads").workerData;
  const { fsyncSync } = fs;
  fs.fsyncSync = (fd) => (Atomics.add(syncs, 0, 1), fsyncSync(fd));
  require("node:module").syncBuiltinESMExports();
  import(url);`;

const threads = createRequire(import.meta.url)("node:worker_threads");
threads.Worker = class extends threads.Worker {
  constructor(url: URL, options: WorkerOptions) {
    super(COUNTING, { ...options, eval: true, workerData: { ...options.workerData, syncs, url: url.href } });
  }
};
syncBuiltinESMExports();

const { openDatabase, settings } = await import("@truetap/db");
const { db } = await openDatabase({ dir: process.argv[2] ?? "" });
Atomics.store(syncs, 0, 0);
for (let row = 0; row < 20; row++) await db.insert(settings).values({ key: `${row}`, value: {} });
process.send?.(Atomics.load(syncs, 0));
