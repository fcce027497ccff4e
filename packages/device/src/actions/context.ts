import type { Clock, EventBody, Rect } from "@truetap/protocol";
import type { Phone } from "../phone";
import { RunEnded, Unproven } from "./proof";
import type { Sight } from "./sight";

const FIRST_PAUSE_MS = 40;
const LONGEST_PAUSE_MS = 250;

export interface Refusal {
  cause: string;
  message: string;
}

export interface Build {
  path: string;
  bundleId: string;
  version: string;
  buildNumber?: string;
}

export interface BuildSource {
  /** A null name asks for the build that the run was given. */
  resolve(name: string | null): Promise<Build>;
}

/** What the steps of one run share. */
export interface RunContext {
  readonly phone: Phone;
  readonly sight: Sight;
  /** A person or a model is sending the steps, and sees the screen after each. */
  driven: boolean;
  /** Monotonic. */
  deadline: number;
  /** How many writes the run has sent. */
  writes: number;
  /** The bundle ids of the app names that the run has used. */
  readonly appIds: Map<string, string>;
  /** The bundle id of the app that the run last opened, until it goes home or stops that app. */
  opened: string | null;
  /** A model's final answer. */
  answer: string | null;
  readonly signal: AbortSignal | undefined;
  readonly builds: BuildSource | undefined;
  emit(body: EventBody): Promise<void>;
  mayWrite(): Refusal | null;
  /** Keeps a screenshot and the latest tree. Resolves once the screenshot is taken. */
  keepEvidence(step: number, moment: "before" | "after", write: number | null): Promise<void>;
  /** Starts that screenshot early, so that it runs beside a read. */
  prepareEvidence(): void;
  /** Masks a text in every later event and stored tree. */
  hide(secret: string): void;
}

/** What the stack said. After a `doubtful` answer the write may or may not have run. */
export interface Claim {
  kind: "accepted" | "refused" | "doubtful";
  text: string;
  /** The cause to give if nothing is proven. */
  cause: string;
}

export interface SentWrite {
  number: number;
  gesture: string;
  /** Since the step began. */
  atMs: number;
  claim: Claim;
}

/** One step's deadline, call log and writes. */
export class StepContext {
  readonly sent: SentWrite[] = [];
  readonly startedAt: number;
  /** It has sent something that must not be sent again, so it cannot start over. */
  committed = false;
  /** What its writes are aimed at, for the timeline. */
  target: Rect | null = null;
  private line: { kind: "wait" | "read" | "note"; message: string; count: number } | null = null;

  constructor(
    readonly run: RunContext,
    /** Null for the input probe. */
    readonly number: number | null,
    readonly timeoutMs: number,
  ) {
    this.startedAt = this.now();
  }

  get phone(): Phone {
    return this.run.phone;
  }

  get sight(): Sight {
    return this.run.sight;
  }

  get clock(): Clock {
    return this.run.phone.clock;
  }

  now(): number {
    return this.clock.monotonic();
  }

  /** Equal lines in a row are folded into one. */
  log(kind: "wait" | "read" | "note", message: string): void {
    if (this.line?.message === message) this.line.count++;
    else {
      this.flushLog();
      this.line = { kind, message, count: 1 };
    }
  }

  flushLog(): void {
    if (this.line) void this.run.emit({ type: "log", step: this.number, ...this.line });
    this.line = null;
  }

  emit(body: EventBody): Promise<void> {
    this.flushLog();
    return this.run.emit(body);
  }

  /** Throws once the run is cancelled or out of time. */
  checkRun(): void {
    if (this.run.signal?.aborted)
      throw new RunEnded({ outcome: "cancelled", cause: "cancelled", message: "The run was cancelled" });
    if (this.now() < this.run.deadline) return;
    throw new Unproven({
      verdict: "failed",
      cause: "timeout",
      summary: "ran past the job's time-out",
      expected: "the job to end within its timeout_seconds",
      saw: "the time ran out during this step",
      next: "raise timeout_seconds, or find the step that was slow",
    });
  }

  /** Reads at least once, and then until `read` gives something or the time is up. */
  async poll<T>(timeoutMs: number, read: (first: boolean) => Promise<T | null>): Promise<T | null> {
    const started = this.now();
    for (let first = true; ; first = false) {
      const askedAt = this.now();
      const found = await read(first);
      if (found !== null) return found;
      // The last read must begin after the deadline, or a slow one would cut the wait short.
      if (askedAt - started >= timeoutMs) return null;
      const pause = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS + (this.now() - started) / 8);
      await this.clock.sleep(Math.max(1, pause - (this.now() - askedAt)));
    }
  }

  /** As `poll`, for the time before a write, in which the run may still be stopped. */
  waitFor<T>(timeoutMs: number, read: (first: boolean) => Promise<T | null>): Promise<T | null> {
    return this.poll(timeoutMs, (first) => {
      this.checkRun();
      return read(first);
    });
  }
}
