import type { EventBody } from "@truetap/protocol";

const MASK = "•••";
/** Keys whose values are Truetap's own words and hashes. Masking a secret such as "tap" in them would corrupt the event. */
const OWN_KEYS = new Set([
  "type",
  "phase",
  "action",
  "verdict",
  "cause",
  "kind",
  "moment",
  "screenshot",
  "tree",
  "fact",
  "outcome",
  "code",
  "screenId",
  "gesture",
]);

export type Emit = (body: EventBody) => void | Promise<void>;

/** Hands a run's events on in order, with secrets masked. */
export class Journal {
  private secrets: string[] = [];
  private tail: Promise<unknown> = Promise.resolve();

  constructor(private readonly sink: Emit) {}

  hide(secret: string): void {
    if (secret.trim() === "") return;
    // Messages quote texts as JSON. The longest goes first, so that no part of it is left.
    this.secrets = [...new Set([...this.secrets, secret, JSON.stringify(secret).slice(1, -1)])].sort(
      (a, b) => b.length - a.length,
    );
  }

  mask<T>(value: T): T {
    if (this.secrets.length === 0) return value;
    const text = (plain: string): string =>
      this.secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), plain);
    return JSON.parse(JSON.stringify(value), (key, item) =>
      typeof item === "string" && !OWN_KEYS.has(key) ? text(item) : item,
    );
  }

  /** Rejects only for a write's intent that could not be recorded, which must stop the write. */
  emit(body: EventBody): Promise<void> {
    const sent = this.tail.then(() => this.sink(this.mask(body)));
    const settled = sent.catch(() => undefined);
    this.tail = settled;
    return body.type === "write_intent" ? sent : settled;
  }
}
