import { type FleetContext, reasonOf } from "./context";
import { TIMING } from "./timing";

/** Does its work when nudged, and on a poll besides, one pass at a time. A missed nudge costs a moment, never a run. */
export class Loop {
  readonly stopped: Promise<void>;
  private nudged = new AbortController();

  constructor(
    private readonly context: Pick<FleetContext, "clock" | "log" | "stopping">,
    private readonly name: string,
    private readonly pass: () => Promise<void>,
  ) {
    context.stopping.addEventListener("abort", () => this.nudge());
    this.stopped = Promise.resolve().then(() => this.run());
  }

  nudge(): void {
    this.nudged.abort(true);
  }

  private async run(): Promise<void> {
    const { clock, log, stopping } = this.context;
    let failing = false;
    while (!stopping.aborted) {
      if (this.nudged.signal.aborted) this.nudged = new AbortController();
      try {
        await this.pass();
        if (failing) log.info({}, `${this.name} works again`);
        failing = false;
      } catch (error) {
        if (!failing) log.error({ reason: reasonOf(error) }, `${this.name} failed, and is tried again every second`);
        failing = true;
      }
      await clock.sleep(TIMING.poll, failing ? stopping : this.nudged.signal);
    }
  }
}
