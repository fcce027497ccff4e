import type { Machine } from "../machine";
import { type Invocation, untilAborted, valueAfter } from "../system/program";

const WATCH_INTERVAL_MS = 200;

/** Stays until it is killed, or until the process named by -w has gone. */
export async function caffeinate({ args, signal }: Invocation, { clock }: Machine): Promise<number> {
  const watched = Number(valueAfter(args, "-w") ?? process.pid);
  if (watched === process.pid) await untilAborted(signal);
  while (!signal.aborted && isAlive(watched)) await clock.sleep(WATCH_INTERVAL_MS, signal);
  return 0;
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}
