import { on, once } from "node:events";
import { HOST_ROUTES, MESSAGE_MAX_BYTES } from "@truetap/protocol";
import { Agent, request } from "undici";
import WebSocket from "ws";
import type { EvidenceType } from "../evidence";
import { Refused } from "../refused";

export interface Channel {
  /** Ends, or throws, when the connection does. */
  messages: AsyncIterable<string>;
  /** Resolves when the data has left or never will. */
  send(data: string | Uint8Array): Promise<void>;
  close(): void;
}

/** The host's transport. Any error but `Refused` is an outage, and is tried again. */
export interface Dashboard {
  /** Throws `Refused` when the dashboard does not take the token. `signal` also closes the open channel. */
  connect(route: "socket" | "frames", signal: AbortSignal): Promise<Channel>;
  /** Throws `Refused` when the dashboard will never take these bytes. */
  putEvidence(hash: string, type: EvidenceType, bytes: Buffer, signal: AbortSignal): Promise<void>;
  /** Throws `Refused` when the dashboard has no such build. */
  getBuild(id: string, signal: AbortSignal): AsyncIterable<Uint8Array>;
}

const HANDSHAKE_TIMEOUT_MS = 10_000;
const SILENCE_TIMEOUT_MS = 30_000;
const NEVER_ACCEPTABLE = [400, 413, 415, 422];

async function* texts(messages: AsyncIterable<unknown[]>): AsyncIterable<string> {
  for await (const [data] of messages) yield String(data);
}

export function dialDashboard(origin: string, token: string): Dashboard {
  const headers = { authorization: `Bearer ${token}` };
  const dispatcher = new Agent({ headersTimeout: SILENCE_TIMEOUT_MS, bodyTimeout: SILENCE_TIMEOUT_MS });
  return {
    async connect(route, signal) {
      signal.throwIfAborted();
      const socket = new WebSocket(origin + HOST_ROUTES[route], {
        headers,
        handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
        maxPayload: 4 * MESSAGE_MAX_BYTES,
        perMessageDeflate: false,
      });
      const close = (): void => socket.terminate();
      const messages = on(socket, "message", { close: ["close"] });
      let status: number | undefined;
      signal.addEventListener("abort", close);
      socket.on("close", () => signal.removeEventListener("abort", close));
      // Errors reach the caller through `messages`; this covers those that come after it has stopped reading.
      socket.on("error", close);
      socket.on("unexpected-response", (_request, response) => {
        status = response.statusCode;
        close();
      });
      await once(socket, "open").catch((error: unknown) => {
        if (status !== 401 && status !== 403) throw status ? new Error(`it answered HTTP ${status}`) : error;
        throw new Refused(
          `${origin} refused this host's token: it is wrong or has been revoked. Make another with "truetap hosts add NAME" and set TRUETAP_HOST_TOKEN.`,
        );
      });
      return {
        messages: texts(messages),
        close,
        send: (data) => new Promise((sent) => socket.send(data, () => sent())),
      };
    },

    async putEvidence(hash, type, bytes, signal) {
      const { statusCode, body } = await request(`${origin}${HOST_ROUTES.evidence}/${hash}`, {
        method: "PUT",
        headers: { ...headers, "content-type": type },
        body: bytes,
        dispatcher,
        signal,
      });
      await body.dump();
      if (statusCode < 300) return;
      const message = `the dashboard answered HTTP ${statusCode}`;
      throw NEVER_ACCEPTABLE.includes(statusCode) ? new Refused(message) : new Error(message);
    },

    async *getBuild(id, signal) {
      const { statusCode, body } = await request(`${origin}${HOST_ROUTES.builds}/${id}`, {
        headers,
        dispatcher,
        signal,
      });
      if (statusCode === 200) return yield* body;
      await body.dump();
      if (statusCode === 404) throw new Refused("the dashboard no longer has it");
      throw new Error(`the dashboard answered HTTP ${statusCode}`);
    },
  };
}
