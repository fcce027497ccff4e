#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { printable } from "@truetap/protocol/printable";
import { Command, CommanderError } from "commander";
import { examples } from "./commands/arguments";
import { registerMacCommands } from "./commands/mac";
import { registerRun } from "./commands/run";
import { registerStart } from "./commands/start";
import { Refused } from "./refused";
import { VERSION } from "./settings";

const REFUSED = 2;
const NOT_SCORED = 3;

// Optimising undici's WebAssembly parser takes longer than a short run, and the process cannot exit until it is done.
setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");

const program = new Command("truetap-agent")
  .description("Drives the iPhones on this Mac, proving each write with a separate read.")
  .version(VERSION)
  .addHelpText("after", examples("setup", "doctor", "run timer.yaml --udid UDID", "start --server URL"))
  .addHelpText("after", "\nExit codes: 0 passed or healthy, 1 failed or unhealthy, 2 bad usage or input, 3 not scored.")
  .exitOverride();
registerStart(program);
registerRun(program);
registerMacCommands(program);

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write("", resolve));
}

// A reader that has gone, as `head` does, must not end a run between a tap and its witness.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

// Node's own code for a crash is 1, which here would say that a job failed.
process.on("uncaughtException", (error) => {
  console.error(`truetap-agent broke, which is a bug in Truetap: ${error.stack}`);
  process.exit(NOT_SCORED);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : REFUSED;
  else if (error instanceof Refused) {
    console.error("%s", printable(error.message));
    process.exitCode = REFUSED;
  } else throw error;
}
// A request to a hung runner would otherwise keep the process alive.
await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
process.exit();
