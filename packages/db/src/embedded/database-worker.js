// Plain JavaScript, so that Node can start it as a worker both from source and from beside the server's bundle.
import { fsyncSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";

// By default V8 optimises code that only start-up runs, which doubles the CPU time of a start.
setFlagsFromString("--wasm-tiering-budget=200000000");

// PGlite starts with fsync off (-F), and its file system answers fdatasync without doing anything.
const durable = [...PGlite.defaultStartParams.filter((word) => word !== "-F"), "-c", "wal_sync_method=fsync"];
const database = await PGlite.create(workerData.dir, { startParams: durable });

database.Module.NODEFS.stream_ops.fsync = (stream) => {
  // Postgres also syncs folders, which this file system does not open.
  if (stream.nfd !== undefined) fsyncSync(stream.nfd);
  return 0;
};

/** @param {Uint8Array[] | "close"} request Whole messages of the Postgres protocol. */
async function answer(request) {
  if (request === "close") {
    await database.close();
    parentPort.close();
    return;
  }
  const replies = [];
  // Each reply is a view of memory that the next one reuses, so it is copied.
  const onRawData = (bytes) => replies.push(Buffer.from(bytes));
  for (const message of request) await database.execProtocolRawStream(message, { onRawData, syncToFs: false });
  if (replies.length > 0) parentPort.postMessage(Buffer.concat(replies));
}

let answered = Promise.resolve();
parentPort.on("message", (request) => {
  answered = answered.then(() => answer(request));
});
parentPort.postMessage("ready");
