import { setTimeout as sleep } from "node:timers/promises";
import { Unavailable } from "../client/dashboard";
import type { Progress } from "./progress";

const OUTAGE_MINUTES = 5;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

/** Repeats a call that is safe to repeat until the dashboard answers it, through a restart or a rate limit. */
export async function patiently<T>(call: () => Promise<T>, progress: Progress): Promise<T> {
  const deadline = performance.now() + OUTAGE_MINUTES * 60_000;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof Unavailable) || performance.now() > deadline) throw error;
      if (pauseMs === FIRST_PAUSE_MS)
        progress.notice(`Trying again for up to ${OUTAGE_MINUTES} minutes: ${error.message.split(". ")[0]}.`);
      await sleep(pauseMs);
    }
  }
}
