import { describeTarget, type EventOf, type Look, type RunEvent, type StepResult } from "@truetap/protocol";

/** One step that a person sent, with how it ended and the screens on either side of it. */
export interface Gesture {
  started: EventOf<"step_started">;
  result: StepResult;
  before: Look | null;
  after: Look | null;
}

export function gesturesOf(events: readonly RunEvent[]): Gesture[] {
  const gestures: Gesture[] = [];
  let started: EventOf<"step_started"> | undefined;
  let look: Look | null = null;
  for (const event of events) {
    if (event.type === "step_started" && event.parent === null) started = event;
    if (event.type === "step_finished" && event.step === started?.step) {
      gestures.push({ started, result: event, before: look, after: null });
    }
    if (event.type === "remote_answer") {
      look = event.look ?? look;
      const last = gestures.at(-1);
      if (last?.started.step === event.step) last.after = event.look;
    }
  }
  return gestures;
}

/** A click is sent as a point, and reads better as the element that was there. */
export function titleOf({ started, result }: Gesture): string {
  return result.aimedAt && "point" in started.args
    ? `${started.action} ${describeTarget(result.aimedAt)}`
    : started.title;
}
