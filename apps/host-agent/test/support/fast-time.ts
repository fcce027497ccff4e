import { createHook } from "node:async_hooks";
import { setImmediate as nextTurn } from "node:timers/promises";
import sharp from "sharp";
import { onTestFinished, vi } from "vitest";

/** Bytes written to a socket in this process are read on the next turn of the event loop. */
const QUIET_TURNS = 3;

function waitsOnTheSystem() {
  const { queue, process: working } = sharp.counters();
  return queue + working > 0 || process.getActiveResourcesInfo().some((kind) => /Req|Connect/.test(kind));
}

/**
 * Puts every timer on a clock that jumps ahead whenever the process has nothing else to do.
 * Unlike SimulatedClock it waits for files and sockets, so they can be real, as long as both ends are in this process.
 */
export function fastTime() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date", "performance"] });
  let running = true;
  let stirred = false;
  const io = new Set<number>();
  const hook = createHook({
    init: (id, type) => void (type !== "PROMISE" && type !== "Immediate" && io.add(id)),
    before: (id) => {
      stirred ||= io.has(id);
    },
  }).enable();
  const jumping = (async () => {
    for (let quiet = 0; running; ) {
      await nextTurn();
      quiet = stirred || waitsOnTheSystem() ? 0 : quiet + 1;
      stirred = false;
      if (quiet < QUIET_TURNS) continue;
      vi.advanceTimersToNextTimer();
      quiet = 0;
    }
  })();
  onTestFinished(async () => {
    running = false;
    await jumping;
    hook.disable();
    vi.useRealTimers();
  });
}
