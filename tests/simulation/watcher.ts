import type { HostMessage, RunEvent, ServerMessage } from "@truetap/protocol";
import type { VirtualIphone } from "@truetap/virtual-iphone";
import type { World } from "./world";

/** One stretch of a phone's own record, from the address that opens a job to the next such address. */
export interface Visit {
  job: string;
  phone: string;
  at: number;
  presses: number;
  closed: boolean;
}

export interface OverheardAttempt {
  runId: string;
  host: string;
  phone: string;
  /** When a dashboard last started it or renewed its lease. */
  grantedAt: number | null;
  sent: Map<number, RunEvent>;
  acknowledged: number;
}

/** The host's own limit, and time for a request to cross the cable. */
const LEASE_MS = 61_000;

export const marker = (job: string, edge: "begin" | "end"): string => `https://example.com/${job}/${edge}`;
const MARKER = /example\.com\/(\w+)\/(begin|end)/;

/** Stands outside the product, and knows only what crosses the wires and what the phones record. */
export class Watcher {
  readonly broken: string[] = [];
  readonly visits: Visit[] = [];
  readonly attempts = new Map<string, OverheardAttempt>();
  /** Hosts whose disks have failed them, and which may so have lost what nobody had acknowledged. */
  readonly forgetful = new Set<string>();
  private readonly jobOf = new Map<string, string>();
  private readonly ailments: { phone: string; from: number; to: number }[] = [];
  private readonly readers: (() => void)[] = [];

  constructor(private readonly world: World) {}

  hold(promise: string, kept: boolean, detail: string): void {
    if (kept) return;
    this.broken.push(`${promise}: ${detail}`);
    this.world.note(`BROKEN ${promise}: ${detail}`);
  }

  ailing(phone: string, forMs: number): void {
    this.ailments.push({ phone, from: this.world.now, to: this.world.now + forMs });
  }

  wasAiling(phone: string, from: number, to: number): boolean {
    return this.ailments.some((ailment) => ailment.phone === phone && ailment.from <= to && ailment.to >= from);
  }

  readPhones(): void {
    for (const read of this.readers) read();
  }

  watchPhone(phone: string, iphone: VirtualIphone): void {
    const { urls, pressed } = iphone.record;
    const seen = { urls: 0, pressed: 0 };
    let visit: Visit | undefined;
    const read = (): void => {
      for (const label of pressed.slice(seen.pressed).filter((label) => label === "Add one")) {
        this.hold("No write twice", visit?.closed === false, `${phone} had "${label}" pressed outside any run`);
        if (visit) visit.presses++;
      }
      for (const [, job = "", edge] of urls.slice(seen.urls).map((url) => MARKER.exec(url) ?? [])) {
        this.world.note(`${phone} opened ${job}/${edge}`);
        if (edge === "begin") {
          visit = { job, phone, at: this.world.now, presses: 0, closed: false };
          this.visits.push(visit);
          continue;
        }
        this.hold("No two owners", visit?.job === job, `${job} wrote to ${phone} in the middle of ${visit?.job}`);
        this.hold("No write twice", !visit?.closed, `${job} ended twice on ${phone}`);
        if (visit) visit.closed = true;
      }
      Object.assign(seen, { urls: urls.length, pressed: pressed.length });
    };
    this.readers.push(read);
    iphone.on("request", ({ body }) => {
      read();
      const job = MARKER.exec(JSON.stringify(body ?? ""))?.[1];
      if (job) this.requireLease(phone, job);
    });
  }

  overhear(host: string, from: "host" | "dashboard", text: string): void {
    const message = JSON.parse(text) as HostMessage | ServerMessage;
    const attempt = "attemptId" in message ? this.attempts.get(message.attemptId) : undefined;
    if (!message.type.startsWith("heartbeat"))
      this.world.note(`${from === "host" ? `${host} ->` : `-> ${host}`} ${gist(message)}`);

    if (message.type === "offer") {
      const { attemptId, runId, rig: phone, work } = message;
      this.attempts.set(attemptId, { runId, host, phone, grantedAt: null, sent: new Map(), acknowledged: 0 });
      if (work.kind === "job") this.jobOf.set(runId, work.job.name);
    }
    const granted = message.type === "renewed" ? message.held.map((id) => this.attempts.get(id)) : [];
    for (const each of granted) if (each?.grantedAt) each.grantedAt = this.world.now;
    if (!attempt) return;
    if (message.type === "start") attempt.grantedAt = this.world.now;
    if (message.type === "ack") attempt.acknowledged = Math.max(attempt.acknowledged, message.seq);
    if (message.type === "events") for (const event of message.events) attempt.sent.set(event.seq, event);
  }

  private requireLease(phone: string, job: string): void {
    const leased = [...this.attempts.values()].some(
      ({ runId, phone: where, grantedAt }) =>
        where === phone && this.jobOf.get(runId) === job && grantedAt && this.world.now - grantedAt <= LEASE_MS,
    );
    this.hold("No two owners", leased, `${job} wrote to ${phone} with no start, or after its lease`);
  }
}

function gist(message: HostMessage | ServerMessage): string {
  if (message.type === "events")
    return `events ${message.attemptId} ${message.events.map(({ seq, type }) => `${seq}:${type}`).join(" ")}`;
  if (message.type === "rigs") return `rigs ${message.rigs.map(({ key, state }) => `${key}:${state}`).join(" ")}`;
  return JSON.stringify(message, (key, value) => (["work", "rigs", "actions"].includes(key) ? undefined : value));
}
