import type { RunEvent } from "@truetap/protocol";

export interface LogLine {
  seq: number;
  at: number;
  kind: string;
  text: string;
  bad: boolean;
}

function tell(event: RunEvent): (Pick<LogLine, "kind" | "text"> & { bad?: boolean }) | null {
  switch (event.type) {
    case "log":
      return { kind: event.kind, text: event.count > 1 ? `${event.message} (${event.count} times)` : event.message };
    case "write_intent":
      return {
        kind: "send",
        text: event.detail.startsWith(event.gesture) ? event.detail : `${event.gesture} ${event.detail}`,
      };
    case "write_claim":
      return { kind: "claim", text: event.claim, bad: !event.ok };
    case "divergence":
      return { kind: "diverged", text: `${event.claim}, but ${event.witness}`, bad: true };
    case "rig":
      return { kind: event.fact, text: event.message, bad: !event.ok };
    case "step_finished":
      return { kind: event.verdict, text: event.witness ?? "", bad: event.cause !== null };
    default:
      return null;
  }
}

/** The call log: each wait, read, write and answer, in the order in which they happened. */
export function logOf(events: readonly RunEvent[]): LogLine[] {
  return events.flatMap((event) => {
    const line = tell(event);
    return line ? [{ seq: event.seq, at: event.at, bad: false, ...line }] : [];
  });
}

/** What was learned of the rig, and the writes of the input probe, which belong to no step. */
export function rigLogOf(events: readonly RunEvent[]): LogLine[] {
  return logOf(events.filter((event) => event.type === "rig" || ("step" in event && event.step === null)));
}

export function offsetOf(at: number, since: number): string {
  return `+${(Math.max(0, at - since) / 1000).toFixed(2)} s`;
}
