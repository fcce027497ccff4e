import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, readdir, rename, rm, symlink } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join, resolve } from "node:path";

/** The entry that a locked folder holds. Leave it out of copies and backups. */
export const LOCK_NAME = ".lock";

/** macOS allows a socket's path 103 bytes, of which the lock's own names take up to 45. */
const FOLDER_PATH_MAX_BYTES = 58;

export interface FolderLock {
  release(): Promise<void>;
}

export class FolderInUse extends Error {
  constructor(folder: string, pid: number) {
    super(`${folder} is in use by process ${pid}. Stop that process, or choose another folder with --data.`);
    this.name = "FolderInUse";
  }
}

function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    // Anything else, such as a full backlog or another user's socket, does not show that the owner is dead.
    return !hasCode(error, "ECONNREFUSED", "ENOENT", "ENOTSOCK");
  } finally {
    socket.destroy();
  }
}

async function withShortPath<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(folder) <= FOLDER_PATH_MAX_BYTES) return use(folder);
  // Not TMPDIR, which is itself long on macOS.
  const parent = await mkdtemp("/tmp/truetap-");
  try {
    await symlink(folder, join(parent, "to"));
    return await use(join(parent, "to"));
  } finally {
    await rm(parent, { recursive: true, force: true });
  }
}

/** Gives the pid of the live owner, or null once `staged` has become the lock. */
async function takeOver(staged: string, lock: string): Promise<number | null> {
  for (;;) {
    try {
      // Succeeds only onto a missing or empty folder, so of simultaneous starts exactly one wins.
      await rename(staged, lock);
      return null;
    } catch (error) {
      if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
    }
    for (const owner of await readdir(lock)) {
      if (await isListening(join(lock, owner))) return Number.parseInt(owner, 10);
      // No name is ever used twice, so this cannot remove the socket of an owner that came since.
      await rm(join(lock, owner), { recursive: true, force: true });
    }
  }
}

/**
 * Makes `dir` if need be and holds it for as long as this process lives.
 * The lock is a listening Unix socket: the kernel closes it however the process ends, and no pid is trusted.
 */
export async function lockFolder(dir: string): Promise<FolderLock> {
  const folder = resolve(dir);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const owner = `${process.pid}-${randomBytes(4).toString("hex")}`;
  const server = createServer((socket) => socket.destroy()).unref();

  await withShortPath(folder, async (path) => {
    const staged = join(path, `${LOCK_NAME}-${owner}`);
    try {
      await mkdir(staged);
      await once(server.listen(join(staged, owner)), "listening");
      const pid = await takeOver(staged, join(path, LOCK_NAME));
      if (pid !== null) throw new FolderInUse(folder, pid);
    } catch (error) {
      server.close();
      await rm(staged, { recursive: true, force: true });
      throw error;
    }
  });

  return {
    release: async () => {
      server.close();
      await rm(join(folder, LOCK_NAME, owner), { force: true });
    },
  };
}
