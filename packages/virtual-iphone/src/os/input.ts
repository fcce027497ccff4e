import { append, type Touch } from "../record";
import { contains, type Point, whole } from "../ui/geometry";
import { backToFront, type Drag, type View } from "../ui/view";
import { sceneOf } from "./scene";
import type { System } from "./system";

type Handler = "onTap" | "onDoubleTap" | "onHold" | "onDrag";

const EDGE = 12;
const MIN_DRAG = 10;
const EDGE_SWIPE = 100;
const MIN_HOLD_SECONDS = 0.5;

/** What lies under the finger, topmost first. */
function viewsAt(os: System, point: Point): View[] {
  if (!contains(whole(os.layout), point)) return [];
  return backToFront(sceneOf(os).display)
    .filter((view) => contains(view.rect, point))
    .reverse();
}

function receiver(pile: View[], handler: Handler): View | undefined {
  // A drag that starts on a button scrolls the list that holds it.
  const stops = (view: View): boolean => !!view.blocks && !(handler === "onDrag" && view.type === "Button");
  const found = pile.find((view) => view[handler] || stops(view));
  return found?.[handler] && !found.disabled ? found : undefined;
}

/** Records the touch, and gives the views that it reaches. */
function touch(os: System, kind: Touch["kind"], point: Point): View[] {
  const pile = viewsAt(os, point);
  const delivered = os.takesInput && !os.transition;
  const target = pile.find((view) => view.label && view.type !== "Application" && view.visible !== false)?.label;
  append(os.history.touches, { kind, x: point.x, y: point.y, target: target ?? null, delivered });
  return delivered ? pile : [];
}

function press(os: System, pile: View[], point: Point): void {
  const view = receiver(pile, "onTap");
  if (!view) return;
  if (view.label && os.faults.deadButtons.has(view.label)) return;
  const label = view.type === "Switch" ? pile.find((under) => under.label)?.label : view.label;
  if (label) append(os.history.pressed, label);
  view.onTap?.(point);
}

export function tap(os: System, point: Point): void {
  press(os, touch(os, "tap", point), point);
}

export function doubleTap(os: System, point: Point): void {
  const pile = touch(os, "double_tap", point);
  const view = receiver(pile, "onDoubleTap");
  if (view) view.onDoubleTap?.();
  else if (pile.length > 0) {
    press(os, pile, point);
    if (!os.transition) press(os, viewsAt(os, point), point);
  }
}

export function hold(os: System, point: Point, seconds: number): void {
  const pile = touch(os, "hold", point);
  const view = seconds >= MIN_HOLD_SECONDS ? receiver(pile, "onHold") : undefined;
  if (view) view.onHold?.();
  else press(os, pile, point);
}

export function drag(os: System, gesture: Drag): void {
  const { from, to } = gesture;
  const pile = touch(os, "drag", from);
  if (pile.length === 0) return;
  if (Math.hypot(to.x - from.x, to.y - from.y) < MIN_DRAG) press(os, pile, from);
  else if (from.y >= os.layout.height - EDGE && from.y - to.y > EDGE_SWIPE) os.pressHome();
  else if (from.x <= EDGE && to.x - from.x > EDGE_SWIPE && os.front && !os.dialog) os.pop();
  else receiver(pile, "onDrag")?.onDrag?.(gesture);
}

/** Sends keys to whatever has the focus, if anything does. */
export function typeKeys(os: System, text: string): void {
  const { faults, random } = os;
  os.catchUp();
  if (!os.takesInput || os.dialog || faults.has("keys_ignored")) return;
  const keys = [...text];
  const printable = keys.flatMap((key, index) => (key >= " " && key !== "\u007f" ? [index] : []));
  const victim = printable[random.int(0, Math.max(0, printable.length - 1))];
  if (victim !== undefined) {
    if (faults.delete("key_dropped_once") || faults.has("keys_dropped")) keys.splice(victim, 1);
    else if (faults.delete("key_doubled")) keys.splice(victim, 0, ...keys.slice(victim, victim + 1));
  }
  for (const key of keys) os.focus?.press(key);
}
