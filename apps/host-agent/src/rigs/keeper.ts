import type { RigReport } from "@truetap/protocol";

/** Something wrong with a rig. `person` is true when trying again cannot help until someone acts. */
export interface Fault {
  cause: string;
  message: string;
  remedy: string;
  person: boolean;
}

export type RestartPhase = "terminating" | "building" | "installing" | "launching";

export interface RestartOptions {
  /** How long a launched runner has to answer. */
  answerWithinMs: number;
  signal: AbortSignal;
  progress(phase: RestartPhase, cause: string, message: string): void;
}

/** What the Mac knows of a rig without asking its runner. */
export type Surroundings = Pick<RigReport, "name" | "model" | "ios" | "xcode" | "profileExpiresAt" | "warnings"> & {
  cable: RigReport["facts"]["cable"];
};

/** Owns the runner of a cabled phone. A rig named by `--wda` has no keeper. */
export interface Keeper {
  surroundings(): Surroundings;
  /** What rules out any runner, such as a missing cable. */
  obstacle(): Fault | null;
  /** Why a new runner is needed whatever the present one answers: there is none, it has exited, or its build is stale. */
  relaunchReason(): Fault | null;
  /** Whether a reply to `/status` came from the runner that was launched last. */
  launched(status: unknown): boolean;
  /** Resolves with null once a new runner has answered over HTTP. A failure leaves no child behind. */
  restart(options: RestartOptions): Promise<Fault | null>;
  stop(): Promise<void>;
}
