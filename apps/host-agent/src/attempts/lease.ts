import type { Clock } from "@truetap/protocol";

/** One moment by both clocks: the monotonic one may stop while the Mac sleeps, and the wall clock may be set back. */
export interface Moment {
  wall: number;
  monotonic: number;
}

export function momentOf(clock: Clock): Moment {
  return { wall: clock.now(), monotonic: clock.monotonic() };
}

/** By whichever clock has run further. */
export function elapsedMs(clock: Clock, since: Moment): number {
  return Math.max(clock.now() - since.wall, clock.monotonic() - since.monotonic);
}

/** The right to write. It counts from when the host asked, so it always ends before the dashboard's own count does. */
export class Lease {
  /** The dashboard has given the phone up, and no renewal brings it back. */
  lost = false;
  private askedAt: Moment;

  constructor(
    private readonly clock: Clock,
    readonly lengthMs: number,
  ) {
    this.askedAt = momentOf(clock);
  }

  renew(askedAt: Moment): void {
    if (askedAt.monotonic >= this.askedAt.monotonic) this.askedAt = askedAt;
  }

  get expired(): boolean {
    return elapsedMs(this.clock, this.askedAt) >= this.lengthMs;
  }
}
