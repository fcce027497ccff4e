import type { Clock } from "@truetap/protocol";

interface Sleeper {
  until: number;
  wake(): void;
}

/** A clock that takes no real time: once nothing else can run, it jumps to the next sleeper. */
export class SimulatedClock implements Clock {
  readonly #start: number;
  readonly #sleepers: Sleeper[] = [];
  #elapsed = 0;
  #holds = 0;
  #jumpPlanned = false;

  constructor(start: number = Date.UTC(2026, 9, 9, 9, 41)) {
    this.#start = start;
  }

  now(): number {
    return this.#start + this.#elapsed;
  }

  monotonic(): number {
    return this.#elapsed;
  }

  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const sleeper: Sleeper = {
        until: this.#elapsed + Math.max(0, ms),
        wake: () => {
          this.#sleepers.splice(this.#sleepers.indexOf(sleeper), 1);
          signal?.removeEventListener("abort", sleeper.wake);
          resolve();
        },
      };
      this.#sleepers.splice(this.#sleepers.findLastIndex(({ until }) => until <= sleeper.until) + 1, 0, sleeper);
      signal?.addEventListener("abort", sleeper.wake);
      this.#planJump();
    });
  }

  /** Keeps time still during real I/O, which the clock would otherwise take for idleness. */
  async hold<T>(work: Promise<T>): Promise<T> {
    this.#holds++;
    try {
      return await work;
    } finally {
      this.#holds--;
      this.#planJump();
    }
  }

  #planJump(): void {
    if (this.#jumpPlanned) return;
    this.#jumpPlanned = true;
    setImmediate(() => {
      this.#jumpPlanned = false;
      const next = this.#sleepers[0];
      if (!next || this.#holds > 0) return;
      this.#elapsed = next.until;
      next.wake();
      this.#planJump();
    });
  }
}
