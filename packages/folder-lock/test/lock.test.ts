import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, onTestFinished } from "vitest";
import { FolderInUse, LOCK_NAME, lockFolder } from "../src";

let dir: string;
beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), "lock-"));
});
afterEach(() => rm(dir, { recursive: true, force: true }));

async function ownerProcess() {
  const script = `const { lockFolder } = await import(process.argv[1]);
    await lockFolder(process.argv[2]); console.log("held"); process.stdin.resume();`;
  const source = new URL("../src/index.ts", import.meta.url).href;
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script, source, dir]);
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child.stdout, "data");
  return child;
}

it("refuses a second owner until the first lets go", async () => {
  const first = await lockFolder(dir);
  await expect(lockFolder(dir)).rejects.toThrow(`${dir} is in use by process ${process.pid}`);
  await first.release();
  await (await lockFolder(dir)).release();
  expect(await readdir(dir)).toEqual([LOCK_NAME]);
});

it("respects a frozen owner, and after kill -9 goes to exactly one of twenty starts, though the pid lives again", async () => {
  const child = await ownerProcess();
  child.kill("SIGSTOP");
  await expect(lockFolder(dir)).rejects.toThrow(`process ${child.pid}`);
  child.kill("SIGKILL");
  await once(child, "exit");
  const [left = ""] = await readdir(join(dir, LOCK_NAME));
  await rename(join(dir, LOCK_NAME, left), join(dir, LOCK_NAME, `${process.ppid}-00000000`));

  const starts = await Promise.allSettled(Array.from({ length: 20 }, () => lockFolder(dir)));
  const won = starts.filter((start) => start.status === "fulfilled");
  expect(won).toHaveLength(1);
  expect(starts.filter((start) => start.status === "rejected" && start.reason instanceof FolderInUse)).toHaveLength(19);
  await won[0]?.value.release();
});

it("locks a folder whose path is too long for a socket", async () => {
  const deep = join(dir, "Application Support".repeat(8), "données");
  const lock = await lockFolder(deep);
  await expect(lockFolder(deep)).rejects.toBeInstanceOf(FolderInUse);
  await lock.release();
  await (await lockFolder(deep)).release();
});
