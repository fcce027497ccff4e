import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const PROVIDERS = ["anthropic", "openai-compatible"] as const;
export type ProviderName = (typeof PROVIDERS)[number];

export type ToolCall = [tool: string, input?: object];

/** What a scripted model does with one request. */
export type Move =
  | { say?: string; calls?: ToolCall[] }
  | { status: number; message?: string; headers?: Record<string, string> }
  | { raw: string }
  | "hang";

export interface ModelRequest {
  /** From 0. */
  index: number;
  path: string;
  key: string | undefined;
  /** As it came over the wire. */
  text: string;
  body: { model: string; messages: { role: string; content: unknown }[]; tools: object[] };
}

export const USAGE = { input: 1000, output: 50 };

export function call(tool: string, input: object = {}): Move {
  return { calls: [[tool, input]] };
}

function anthropicMessage(index: number, model: string, say: string | undefined, calls: ToolCall[]) {
  return {
    id: `msg_${index}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(say ? [{ type: "text", text: say }] : []),
      ...calls.map(([name, input = {}], n) => ({ type: "tool_use", id: `toolu_${index}_${n}`, name, input })),
    ],
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: USAGE.input, output_tokens: USAGE.output },
  };
}

function chatCompletion(index: number, model: string, say: string | undefined, calls: ToolCall[]) {
  const toolCalls = calls.map(([name, input = {}], n) => ({
    id: `call_${index}_${n}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: say ?? null, ...(calls.length > 0 && { tool_calls: toolCalls }) };
  return {
    id: `chatcmpl-${index}`,
    object: "chat.completion",
    created: 0,
    model,
    choices: [{ index: 0, message, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: USAGE.input, completion_tokens: USAGE.output, total_tokens: USAGE.input + USAGE.output },
  };
}

/** Speaks Anthropic's Messages API and OpenAI's Chat Completions, by path. A list's last move is repeated. */
export async function serveModel(script: Move[] | ((request: ModelRequest) => Move | Promise<Move>)) {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const source = await text(incoming);
    const key = (incoming.headers["x-api-key"] as string) ?? incoming.headers.authorization?.replace("Bearer ", "");
    const request = { index: requests.length, path: incoming.url ?? "", key, text: source, body: JSON.parse(source) };
    requests.push(request);
    const move = Array.isArray(script) ? ((script[request.index] ?? script.at(-1)) as Move) : await script(request);
    if (move === "hang") return;
    response.setHeader("content-type", "application/json");
    if ("raw" in move) return void response.end(move.raw);
    if ("status" in move) {
      const error = { type: "error", error: { type: "api_error", message: move.message ?? "Try later" } };
      return void response.writeHead(move.status, move.headers).end(JSON.stringify(error));
    }
    const spell = request.path.endsWith("/messages") ? anthropicMessage : chatCompletion;
    response.end(JSON.stringify(spell(request.index, request.body.model, move.say, move.calls ?? [])));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    requests,
    /** An entry of a host's models file. */
    entry: (provider: ProviderName, name = "scripted") => ({
      name,
      provider,
      model: name,
      base_url: url,
      api_key: "key-for-tests",
    }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
