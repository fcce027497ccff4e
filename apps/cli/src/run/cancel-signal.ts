import { EXIT } from "@truetap/protocol";
import type { Progress } from "./progress";

/** Aborts on the first Ctrl-C or at the time-out. A second Ctrl-C leaves at once. */
export function cancelSignal(progress: Progress, timeoutSeconds?: number): AbortSignal {
  const controller = new AbortController();
  const cancel = (why: string): void => {
    progress.notice(`${why} Runs that have started stop at their next step. Press Ctrl-C to stop waiting for them.`);
    controller.abort();
  };
  for (const signal of ["SIGINT", "SIGTERM"])
    process.on(signal, () => (controller.signal.aborted ? process.exit(EXIT.notScored) : cancel("Cancelling.")));
  if (timeoutSeconds) setTimeout(cancel, timeoutSeconds * 1000, `Cancelling after ${timeoutSeconds} s.`).unref();
  return controller.signal;
}
