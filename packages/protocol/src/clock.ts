/** Passed in wherever time matters, so that the real code can run under a simulated clock. */
export interface Clock {
  /** Wall time, in ms since the epoch. It can jump. */
  now(): number;
  /** In ms from an arbitrary start. It never goes back, and may stop while the machine sleeps. */
  monotonic(): number;
  /** Resolves after `ms`, or at once when `signal` aborts. It never rejects. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  sleep: (ms, signal) =>
    new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      signal?.addEventListener("abort", wake);
    }),
};
