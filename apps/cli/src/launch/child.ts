import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { Refused } from "../refused";

export interface Child {
  /** Its first message, which says that it is ready or why not. */
  greeting: Promise<unknown>;
  /** Its exit code; 1 when a signal ended it. */
  exited: Promise<number>;
  /** Asks it to stop. Each further call asks more firmly. */
  stop(): void;
  /** Closes its channel, on which it exits without draining. */
  leave(): void;
}

/** Runs one of Truetap's own programs, which exits when its channel to this process closes. */
export function startChild(name: string, script: string, args: string[], env: NodeJS.ProcessEnv): Child {
  // In a group of its own, it does not get the terminal's Ctrl-C, so the agent can stop before the dashboard.
  const child = fork(script, args, {
    env: { ...process.env, ...env },
    detached: true,
    stdio: ["ignore", "inherit", "pipe", "ipc"],
  });
  const exited = once(child, "close").then(([code]) => code ?? 1);
  return {
    greeting: greetingOf(name, child, exited),
    exited,
    stop: () => void child.kill("SIGTERM"),
    leave: () => void (child.connected && child.disconnect()),
  };
}

/** What it says before it is ready is held back, since it may be a refusal that will be tried again. */
async function greetingOf(name: string, child: ChildProcess, exited: Promise<number>): Promise<unknown> {
  let said = "";
  const hold = (chunk: string): void => {
    said += chunk;
  };
  child.stderr?.setEncoding("utf8").on("data", hold);
  const message = await Promise.race([once(child, "message"), exited]);
  if (typeof message === "number")
    throw new Refused(said.trim() || `The ${name} stopped with code ${message} before it was ready.`);
  process.stderr.write(said);
  child.stderr?.off("data", hold).on("data", (chunk) => process.stderr.write(chunk));
  return message[0];
}

export function onStopSignal(handle: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, handle);
}
