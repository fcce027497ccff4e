import type { StepArgs, Variables } from "@truetap/protocol";
import type { BuildSource, Refusal, RunContext } from "../actions/context";
import { Sight } from "../actions/sight";
import type { Phone } from "../phone";
import { EvidenceKeeper, type EvidenceSink } from "./evidence";
import type { Hands } from "./hands";
import { type Emit, Journal } from "./journal";

/** How a model's turn at the phone ended. A null answer means that it never finished. */
export interface AgentEnding {
  answer: string | null;
  /** Why, in words. */
  stopped: string;
  /** Set when the model is not to blame, as in its provider's outage. */
  unscored?: Refusal;
}

export interface RunOptions {
  phone: Phone;
  /** Awaited. If it throws for a write's intent, that write is not sent. */
  emit: Emit;
  vars?: Variables;
  secrets?: Variables;
  /** Cancels the run before its next write. A write that has been sent still gets its witness. */
  signal?: AbortSignal;
  /** Asked before each write. */
  mayWrite?(): Refusal | null;
  evidence?: EvidenceSink;
  builds?: BuildSource;
  agent?(args: StepArgs["agent"], hands: Hands, step: number): Promise<AgentEnding>;
}

export interface Run extends RunContext {
  readonly evidence: EvidenceKeeper;
  readonly journal: Journal;
  /** How many of a person's or a model's last writes did nothing, with input not probed since. */
  deadWrites: number;
}

export function createRun(options: RunOptions): Run {
  const { phone, signal, builds } = options;
  const sight = new Sight(phone);
  const journal = new Journal(options.emit);
  const evidence = new EvidenceKeeper(options.evidence, journal, sight, phone.clock);
  for (const secret of Object.values(options.secrets ?? {})) journal.hide(secret);
  return {
    phone,
    sight,
    signal,
    builds,
    journal,
    evidence,
    driven: false,
    deadline: Number.POSITIVE_INFINITY,
    writes: 0,
    deadWrites: 0,
    appIds: new Map(),
    opened: null,
    answer: null,
    emit: (body) => journal.emit(body),
    mayWrite: () => options.mayWrite?.() ?? null,
    prepareEvidence: () => evidence.prepare(),
    keepEvidence: (step, moment, write) => evidence.keep(step, moment, write),
    hide: (secret) => journal.hide(secret),
  };
}
