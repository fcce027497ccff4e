import { mkdirSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import { PROGRAMS } from "../programs";
import type { Processes } from "./processes";

// Text rather than a module, so that it survives bundling and starts with nothing to resolve.
const CLIENT = `const [address, program, ...args] = process.argv.slice(2);
const socket = require("node:net").connect(address);
const send = (message) => socket.write(JSON.stringify(message) + "\\n");
send({ program, args, env: process.env, cwd: process.cwd(), pid: process.pid });
// An orphan outlives the reader of its output, as xcodebuild does.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
const lines = require("node:readline").createInterface({ input: socket });
lines.on("error", () => {});
lines.on("line", async (line) => {
  const message = JSON.parse(line);
  if (message.stream) process[message.stream].write(message.text);
  else if (message.wantsInput) send(await require("node:stream/consumers").text(process.stdin));
  else process.exitCode = message.exitCode;
});
socket.on("close", () => {
  if (process.exitCode !== undefined) return;
  process.stderr.write(program + ": the virtual Mac is not running\\n");
  process.exit(69);
});
`;

const Start = z.object({
  program: z.string(),
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  cwd: z.string(),
  pid: z.number(),
});

/** Writes one executable for each program. Each replaces its shell, so killing its pid ends the client itself. */
export function writeExecutables(bin: string, address: string): void {
  mkdirSync(bin, { recursive: true });
  const client = join(bin, "client.cjs");
  writeFileSync(client, CLIENT);
  const command = [process.execPath, client, address].map(quote).join(" ");
  for (const name of PROGRAMS.keys()) {
    writeFileSync(join(bin, name), `#!/bin/sh\nunset NODE_OPTIONS\nexec ${command} "$0" "$@"\n`, { mode: 0o755 });
  }
}

/** Runs one client's program for as long as it stays connected, which is how even kill -9 is noticed. */
export function serveExecutable(socket: Socket, processes: Processes): void {
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const receive = async (): Promise<unknown> => JSON.parse((await lines.next()).value);
  const send = (message: object): void => void socket.write(`${JSON.stringify(message)}\n`);
  const input = async (): Promise<string> => {
    send({ wantsInput: true });
    return z.string().parse(await receive());
  };
  const run = async (): Promise<void> => {
    const { program, args, env, cwd, pid } = Start.parse(await receive());
    if (socket.destroyed) return;
    const onOutput = (stream: string, text: string): void => send({ stream, text });
    const child = processes.spawn(program, args, { env, cwd, input, onOutput }, pid);
    socket.on("close", () => child.kill("SIGKILL"));
    send({ exitCode: (await child.exited).exitCode ?? 1 });
    socket.end();
  };
  run().catch(() => socket.destroy());
}

function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
