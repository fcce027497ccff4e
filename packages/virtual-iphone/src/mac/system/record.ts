export interface Child {
  pid: number;
  program: string;
  args: string[];
}

export interface Command extends Child {
  at: number;
  /** Null while it runs, and when it was killed. */
  exitCode: number | null;
}

export interface Connection {
  udid: string;
  port: number;
  over: "USB" | "Network";
  result: number;
}

/** The demo runs for days, so each list keeps only its latest entries. */
const KEPT_ENTRIES = 10_000;

/** What really happened on the Mac, for a test to hold against what the host agent says. */
export class MacRecord {
  readonly commands: Command[] = [];
  readonly connections: Connection[] = [];
  /** The UDID of each phone that a program rebooted. */
  readonly reboots: string[] = [];
  /** The launchd jobs that are loaded: the path of each plist, by label. */
  readonly services = new Map<string, string>();
  private readonly live = new Set<Command>();

  children(): Child[] {
    return [...this.live].map(({ pid, program, args }) => ({ pid, program, args }));
  }

  started(command: Command): void {
    keep(this.commands, command);
    this.live.add(command);
  }

  ended(command: Command, exitCode: number | null): void {
    command.exitCode = exitCode;
    this.live.delete(command);
  }

  connected(connection: Connection): void {
    keep(this.connections, connection);
  }
}

function keep<Entry>(list: Entry[], entry: Entry): void {
  if (list.push(entry) > KEPT_ENTRIES) list.shift();
}
