import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FolderInUse, LOCK_NAME, lockFolder } from "@truetap/folder-lock";
import { Refused, reasonOf } from "../refused";

const ORPHANS_EXIT_WITHIN_MS = 15_000;
const RETRY_MS = 100;

export interface HeldFolder {
  /** Starts a child. After a `kill -9` of the last holder, its children may hold the port and folders a moment longer. */
  start<T>(child: () => Promise<T>): Promise<T>;
  release(): Promise<void>;
}

/** Holds a data folder against another `up` or `serve`. */
export async function holdFolder(data: string): Promise<HeldFolder> {
  const folder = resolve(data, "launcher");
  const holders = await readdir(join(folder, LOCK_NAME)).catch(() => []);
  const lock = await lockFolder(folder).catch((error: unknown) => {
    if (error instanceof FolderInUse) throw new Refused(error.message.replace(folder, () => resolve(data)));
    throw new Refused(`Cannot use ${data} as the data folder: ${reasonOf(error)}. Choose another with --data.`);
  });
  const deadline = holders.length > 0 ? Date.now() + ORPHANS_EXIT_WITHIN_MS : 0;
  return {
    release: lock.release,
    async start(child) {
      for (;;) {
        try {
          return await child();
        } catch (error) {
          if (!(error instanceof Refused && error.message.includes("in use")) || Date.now() > deadline) throw error;
          await sleep(RETRY_MS);
        }
      }
    },
  };
}
