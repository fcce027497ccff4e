import type { Machine } from "../machine";

export type Environment = Record<string, string | undefined>;

/** One start of a program, whether by an executable on PATH or in process. */
export interface Invocation {
  args: string[];
  env: Environment;
  cwd: string;
  /** Aborts when the process is killed. */
  signal: AbortSignal;
  input(): Promise<string>;
  out(text: string): void;
  err(text: string): void;
}

/** Gives the exit code. */
export type Program = (call: Invocation, mac: Machine) => number | Promise<number>;

/** Ends a program with this message on stderr. */
export class Exit extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** The word after a flag. Apple's tools spell long flags with one dash, which `parseArgs` cannot read. */
export function valueAfter(args: string[], ...flags: string[]): string | undefined {
  const at = args.findIndex((word) => flags.includes(word));
  return at < 0 ? undefined : args[at + 1];
}

/** The variables that carry a prefix, without it: how Apple's tools pass an environment on. */
export function unprefixed(env: Environment, prefix: string): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      name.startsWith(prefix) && value !== undefined ? [[name.slice(prefix.length), value]] : [],
    ),
  );
}

export function untilAborted(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(), { once: true }));
}
