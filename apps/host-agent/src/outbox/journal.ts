import { type EventBody, MESSAGE_MAX_BYTES, RunEvent } from "@truetap/protocol";
import type { Context } from "../context";
import { messageOf } from "../refused";

const EVENT_MAX_BYTES = MESSAGE_MAX_BYTES / 4;
const BATCH_MAX_BYTES = MESSAGE_MAX_BYTES / 2;
const BATCH_MAX_EVENTS = 500;

interface Entry {
  event: RunEvent;
  bytes: number;
}

function parseLine(line: string): RunEvent | undefined {
  try {
    return RunEvent.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/**
 * One attempt's events: a file of JSON lines, kept until the dashboard has them all.
 * An event is sent only once it is on disk, so a restarted agent never gives its number to another.
 */
export class Journal {
  /** The size of the file. */
  bytes = 0;
  /** Why nothing more can be written. Events then go from memory, so that the dashboard still learns how the attempt ended. */
  diskError: string | null = null;
  private readonly entries: Entry[] = [];
  private acknowledgedSeq = 0;
  private savedSeq = 0;
  private finished = false;
  private unsaved = "";
  private saving: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: Context,
    private readonly path: string,
    private readonly onSaved: () => void,
  ) {}

  /** Reads what an earlier process left, and ends the attempt if that process did not. The file stays as it is. */
  recover(file: Buffer): { interrupted: boolean } {
    for (const line of file.toString().split("\n")) {
      const event = parseLine(line);
      // A torn line was never flushed, so it was never sent, and nor was the write that it announced.
      if (event?.seq !== this.lastSeq + 1) break;
      this.keep(event, Buffer.byteLength(line));
    }
    const interrupted = !this.finished;
    if (interrupted) {
      const message =
        "The host agent stopped in mid-run. What the phone did last was not seen, and nothing was repeated.";
      const at = this.entries.at(-1)?.event.at ?? this.context.clock.now();
      this.keep(
        { type: "attempt_finished", outcome: "unknown", cause: "host_lost", message, seq: this.lastSeq + 1, at },
        0,
      );
    }
    this.bytes = file.length;
    this.savedSeq = this.lastSeq;
    return { interrupted };
  }

  /** Resolves once the event is on disk, or `diskError` says why it is not. */
  append(body: EventBody): Promise<void> {
    if (this.finished) return this.saving;
    const stamp = { seq: this.lastSeq + 1, at: this.context.clock.now() };
    let event: RunEvent = { ...stamp, ...body };
    let line = JSON.stringify(event);
    if (Buffer.byteLength(line) > EVENT_MAX_BYTES || !RunEvent.safeParse(event).success) {
      // The dashboard would close the socket on it at every reconnect, and so cut off this host's other phones.
      const message = `An event of type ${body.type} was too large or malformed to keep.`;
      if (body.type === "write_intent") return Promise.reject(new Error(message));
      event =
        body.type === "attempt_finished"
          ? { ...stamp, type: body.type, outcome: "unknown", cause: "event_dropped", message }
          : { ...stamp, type: "flag", code: "event_dropped", message };
      line = JSON.stringify(event);
    }
    this.keep(event, Buffer.byteLength(line));
    this.unsaved += `${line}\n`;
    this.saving = this.saving.then(() => this.save());
    return this.saving;
  }

  nextBatch(): RunEvent[] {
    const batch: RunEvent[] = [];
    let bytes = 0;
    for (const entry of this.entries.slice(this.acknowledgedSeq, this.acknowledgedSeq + BATCH_MAX_EVENTS)) {
      bytes += entry.bytes;
      if (entry.event.seq > this.savedSeq || bytes > BATCH_MAX_BYTES) break;
      batch.push(entry.event);
    }
    return batch;
  }

  /** It can go back, as after the dashboard's database was restored, and those events are then sent again. */
  acknowledge(seq: number): void {
    this.acknowledgedSeq = seq;
  }

  /** Whether the attempt is over and the dashboard has all of it. */
  get delivered(): boolean {
    return this.finished && this.acknowledgedSeq >= this.lastSeq;
  }

  async remove(): Promise<void> {
    await this.saving;
    await this.context.disk.remove(this.path);
  }

  private get lastSeq(): number {
    return this.entries.length;
  }

  private keep(event: RunEvent, bytes: number): void {
    this.bytes += bytes + 1;
    this.finished ||= event.type === "attempt_finished";
    this.entries.push({ event, bytes });
  }

  /** Everything appended during one flush shares the next. */
  private async save(): Promise<void> {
    const { unsaved, lastSeq } = this;
    if (!unsaved) return;
    this.unsaved = "";
    try {
      if (!this.diskError) await this.context.disk.append(this.path, unsaved);
    } catch (error) {
      this.diskError = messageOf(error);
      this.context.log.error({}, `Cannot write the outbox: ${this.diskError}. That run stops; free some disk space.`);
    }
    this.savedSeq = lastSeq;
    this.onSaved();
  }
}
