import { append } from "../record";
import { asObject, Call, Page } from "./call";
import { ConnectionLost, WdaError } from "./errors";
import { type Device, type Environment, RunnerProcess } from "./process";
import { type Match, matchRoute } from "./router";
import type { Settings } from "./settings";

export interface WdaRequest {
  method: string;
  /** With its query. */
  path: string;
  body?: unknown;
}

export interface WdaReply {
  status: number;
  body: string;
}

function envelope(status: number, value: unknown, sessionId: string | null): WdaReply {
  return { status, body: JSON.stringify({ value: value ?? null, sessionId }, null, 2) };
}

export function errorReply({ status, error, message }: WdaError, sessionId: string | null): WdaReply {
  return envelope(status, { error, message, traceback: "" }, sessionId);
}

function sessionEnded(id: string): WdaReply {
  return errorReply(
    new WdaError("invalid session id", `Session ${id} was deleted while this request was still pending`),
    null,
  );
}

async function answer(process: RunnerProcess, match: Match | undefined, url: URL, body: unknown): Promise<WdaReply> {
  process.assertAlive();
  try {
    if (!match)
      throw new WdaError(
        "unknown command",
        `Unhandled endpoint: ${url.pathname} with parameters ${JSON.stringify(asObject(body))}`,
      );
    const { route, sessionId, params } = match;
    if (sessionId && sessionId !== process.session?.id) {
      if (process.endedSessions.has(sessionId) && route.method !== "DELETE") return sessionEnded(sessionId);
      throw new WdaError("invalid session id", "Session does not exist");
    }
    process.device.os.catchUp();
    const session = sessionId ? process.session : null;
    const value = await route.handle(
      new Call(process, { session, params, query: url.searchParams, body: asObject(body) }),
    );
    return value instanceof Page
      ? { status: 200, body: value.html }
      : envelope(200, value, process.session?.id ?? null);
  } catch (error) {
    if (error instanceof ConnectionLost) throw error;
    const known = error instanceof WdaError ? error : new WdaError("unknown error", (error as Error).message);
    return errorReply(known, process.session?.id ?? null);
  }
}

/** WebDriverAgent on the phone, which can be stopped and started again. */
export class Runner {
  readonly #device: Device;
  readonly #inFlight = new Map<string, Promise<WdaReply>>();
  #process: RunnerProcess;

  constructor(device: Device) {
    this.#device = device;
    this.#process = new RunnerProcess(device, {}, false);
  }

  get running(): boolean {
    return this.#process.alive && !this.#device.os.faults.has("no_runner");
  }

  get settings(): Settings {
    return this.#process.settings;
  }

  /** Does nothing while a runner is alive: launching does not replace a wedged one. */
  start(env: Environment = {}): void {
    if (!this.#process.alive) this.#process = new RunnerProcess(this.#device, env, this.#device.os.locked);
  }

  /** The faults that live in the runner's process end with it. */
  stop(): void {
    this.#process.kill();
    for (const fault of ["queue_hung", "runner_silent"] as const) this.#device.os.faults.delete(fault);
  }

  async send({ method, path, body }: WdaRequest): Promise<WdaReply> {
    if (!this.running) throw new ConnectionLost(false);
    const { os } = this.#device;
    const process = this.#process;
    const url = new URL(`http://phone${path.startsWith("/") ? "" : "/"}${path}`);
    const match = matchRoute(method, url.pathname);
    const route = match?.route.path ?? url.pathname;
    append(os.history.requests, { method, route, write: !!match?.route.write, at: os.clock.monotonic() });

    const work = (): Promise<WdaReply> => answer(process, match, url, body);
    const dispatch = (): Promise<WdaReply> =>
      match?.route.unqueued ? this.#merged(`${method} ${path}`, work) : process.enqueue(work);
    const session = match?.sessionId === process.session?.id && method !== "DELETE" ? process.session : null;
    return new Promise((resolve, reject) => {
      const drop = (): void => reject(new ConnectionLost(true));
      const abandon = (): void => resolve(sessionEnded(session?.id ?? ""));
      process.pending.add(drop);
      session?.pending.add(abandon);
      os.faults
        .cleared("runner_silent")
        .then(dispatch)
        .then(resolve, reject)
        .finally(() => {
          process.pending.delete(drop);
          session?.pending.delete(abandon);
        });
    });
  }

  /** Equal requests beside the queue share one reply, which can thus predate the later request. */
  #merged(key: string, work: () => Promise<WdaReply>): Promise<WdaReply> {
    const reply = this.#inFlight.get(key) ?? work().finally(() => this.#inFlight.delete(key));
    this.#inFlight.set(key, reply);
    return reply;
  }
}
