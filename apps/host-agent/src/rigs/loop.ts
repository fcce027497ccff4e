import type { Clock } from "@truetap/protocol";

/** Does one turn of work at a time until `stopped` aborts. Each turn says how long to sleep before the next. */
export class Loop {
  private nap = new AbortController();
  /** Resolves after the last turn. */
  done: Promise<void> = Promise.resolve();

  constructor(
    private readonly clock: Clock,
    private readonly stopped: AbortSignal,
    private readonly turn: () => Promise<number>,
  ) {
    stopped.addEventListener("abort", () => this.wake());
  }

  start(): void {
    this.done = this.run();
  }

  /** The next turn comes at once, even when this is called during one. */
  wake(): void {
    this.nap.abort();
  }

  private async run(): Promise<void> {
    while (!this.stopped.aborted) {
      this.nap = new AbortController();
      await this.clock.sleep(await this.turn(), this.nap.signal);
    }
  }
}
