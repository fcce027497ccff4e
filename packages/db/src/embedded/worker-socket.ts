import { Duplex } from "node:stream";
import type { Worker } from "node:worker_threads";

const TERMINATE = "X".charCodeAt(0);

/** A socket for postgres.js whose other end is the worker, which can only take whole protocol messages. */
export function workerSocket(worker: Worker): Duplex {
  let unsent = Buffer.alloc(0);
  // The start-up message alone has no type byte before its length.
  let typeBytes = 0;

  const takeWholeMessages = (): Uint8Array[] => {
    const messages: Uint8Array[] = [];
    while (unsent.length >= typeBytes + 4) {
      const length = typeBytes + unsent.readUInt32BE(typeBytes);
      if (unsent.length < length) break;
      if (unsent[0] !== TERMINATE) messages.push(new Uint8Array(unsent.subarray(0, length)));
      unsent = unsent.subarray(length);
      typeBytes = 1;
    }
    return messages;
  };

  const receive = (bytes: Uint8Array): boolean => socket.push(bytes);
  const hangUp = (): Duplex => socket.destroy();
  const socket: Duplex = new Duplex({
    read: () => {},
    write: (chunk: Buffer, _encoding, done) => {
      unsent = Buffer.concat([unsent, chunk]);
      worker.postMessage(takeWholeMessages());
      done();
    },
    final: (done) => {
      socket.push(null);
      done();
    },
    destroy: (error, done) => {
      worker.off("message", receive).off("exit", hangUp);
      done(error);
    },
  });
  worker.on("message", receive).on("exit", hangUp);
  return socket;
}
