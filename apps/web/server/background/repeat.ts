import { systemClock } from "@truetap/protocol";
import type { Logger } from "pino";

/** Calls `work` until `signal` aborts. A failure is logged once, however long it lasts. */
export async function repeat(
  { what, pauseMs, log, signal }: { what: string; pauseMs: number; log: Logger; signal: AbortSignal },
  work: () => Promise<void>,
): Promise<void> {
  let failing = false;
  while (!signal.aborted) {
    try {
      await work();
      failing = false;
    } catch (error) {
      if (!failing) log.error({ err: error }, `${what} failed, and will be tried again`);
      failing = true;
    }
    await systemClock.sleep(pauseMs, signal);
  }
}
