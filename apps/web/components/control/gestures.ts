import { type Point, type Position, Step } from "@truetap/protocol";

/** A person is watching, so a gesture that did nothing says so sooner than a job's would. */
const GESTURE_TIMEOUT_SECONDS = 2;
const DRAG_FROM_POINTS = 12;
const HOLD_FROM_MS = 600;
const HOLD_MAX_SECONDS = 10;
const EDGE_POINTS = 10;

export function gesture(action: string, args: object = {}): Step {
  return Step.parse({ [action]: { timeout_seconds: GESTURE_TIMEOUT_SECONDS, ...args } });
}

function position({ x, y }: Point): Position {
  return [Math.round(x), Math.round(y)];
}

export function isDrag(from: Point, to: Point): boolean {
  return Math.hypot(to.x - from.x, to.y - from.y) >= DRAG_FROM_POINTS;
}

/** What one press and release of the pointer means on the phone. */
export function pointerGesture(from: Point, to: Point, heldMs: number): Step {
  if (isDrag(from, to)) {
    // iOS takes an edge swipe only from the very edge, which a mouse seldom hits.
    const start = from.x < EDGE_POINTS ? { ...from, x: 0 } : from;
    return gesture("swipe", { from: position(start), to: position(to) });
  }
  if (heldMs < HOLD_FROM_MS) return gesture("tap", { point: position(from) });
  return gesture("long_press", {
    point: position(from),
    seconds: Math.min(Math.round(heldMs / 100) / 10, HOLD_MAX_SECONDS),
  });
}

export function scrollGesture(deltaX: number, deltaY: number): Step {
  const sideways = deltaX > 0 ? "right" : "left";
  const upright = deltaY > 0 ? "down" : "up";
  return gesture("scroll", { direction: Math.abs(deltaX) > Math.abs(deltaY) ? sideways : upright });
}
