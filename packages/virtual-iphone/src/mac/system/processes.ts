import { basename } from "node:path";
import type { Machine } from "../machine";
import { PROGRAMS } from "../programs";
import { type Environment, Exit, type Invocation } from "./program";
import type { Command } from "./record";

export interface SpawnOptions {
  env?: Environment;
  cwd?: string;
  input?: string | (() => Promise<string>);
  onOutput?(stream: "stdout" | "stderr", text: string): void;
}

export interface ProcessResult {
  /** Null when it was killed. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface VirtualProcess {
  pid: number;
  exited: Promise<ProcessResult>;
  kill(signal?: NodeJS.Signals): void;
}

/** Above any pid that Linux or macOS hands out, so that signalling one by mistake reaches no real process. */
const FIRST_VIRTUAL_PID = 5_000_000;

/** Runs the Mac's programs and knows which are alive. */
export class Processes {
  private nextPid = FIRST_VIRTUAL_PID;
  private readonly live = new Set<VirtualProcess>();

  constructor(private readonly mac: Machine) {}

  spawn(path: string, args: string[], options: SpawnOptions = {}, pid = this.nextPid++): VirtualProcess {
    const command: Command = { pid, program: basename(path), args, at: this.mac.clock.now(), exitCode: null };
    const life = new AbortController();
    const output = { stdout: "", stderr: "" };
    const write = (stream: "stdout" | "stderr", text: string): void => {
      if (life.signal.aborted) return;
      output[stream] += text;
      options.onOutput?.(stream, text);
    };
    let end: (exitCode: number | null, signal: NodeJS.Signals | null) => void;
    const exited = new Promise<ProcessResult>((resolve) => {
      end = (exitCode, signal) => {
        if (life.signal.aborted) return;
        life.abort();
        this.live.delete(child);
        this.mac.record.ended(command, exitCode);
        resolve({ exitCode, signal, ...output });
      };
    });
    const child: VirtualProcess = { pid, exited, kill: (signal = "SIGTERM") => end(null, signal) };
    this.live.add(child);
    this.mac.record.started(command);

    const { env = {}, cwd = process.cwd(), input = "" } = options;
    void this.execute(command.program, {
      args,
      env,
      cwd,
      signal: life.signal,
      input: async () => (typeof input === "string" ? input : input()),
      out: (text) => write("stdout", text),
      err: (text) => write("stderr", text),
    }).then((exitCode) => end(exitCode, null));
    return child;
  }

  killAll(): void {
    for (const child of this.live) child.kill("SIGKILL");
  }

  private async execute(name: string, call: Invocation): Promise<number> {
    // As with a real child, nothing is heard from it before `spawn` has returned.
    await Promise.resolve();
    try {
      call.signal.throwIfAborted();
      const program = PROGRAMS.get(name);
      if (!program) throw new Exit(127, `${name}: the virtual Mac has no such program`);
      return await program(call, this.mac);
    } catch (error) {
      call.err(error instanceof Exit ? `${error.message}\n` : `${name}: ${String(error)}\n`);
      return error instanceof Exit ? error.code : 1;
    }
  }
}
