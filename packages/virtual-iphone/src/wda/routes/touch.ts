import { doubleTap, drag, hold, tap } from "../../os/input";
import { centre, type Point } from "../../ui/geometry";
import type { Drag } from "../../ui/view";
import { type Call, type Route, write } from "../call";
import { ConnectionLost, nsError, WdaError } from "../errors";

export const STALL_MS = 20_000;
const LATE_MS = 1500;
const SWIPE_SHARE = 0.4;
const SWIPE_COAST = 0.5;
const WHEEL_WAIT_MS = 2000;
const WHEEL_POLL_MS = 100;
const DIRECTIONS: Record<string, Point> = {
  up: { x: 0, y: -1 },
  down: { x: 0, y: 1 },
  left: { x: -1, y: 0 },
  right: { x: 1, y: 0 },
};

/** A gesture lands as its time runs out, so whatever it starts is still under way when the reply comes. */
export async function perform(call: Call, ms: number): Promise<void> {
  await call.waitForIdle(call.runner.settings.waitForIdleTimeout);
  await call.take(ms);
}

/** A phone that answers at once does not wait out a hold either. */
export function plusHold(ms: number, seconds: number): number {
  return ms === 0 ? 0 : ms + seconds * 1000;
}

export async function tapAt(call: Call, point: Point): Promise<void> {
  const { os } = call;
  await perform(call, os.latency.tap + (os.faults.delete("tap_stalls") ? STALL_MS : 0));
  os.after(os.faults.has("tap_late") ? LATE_MS : 0, () => tap(os, point));
  if (os.faults.has("tap_reply_lost")) throw new ConnectionLost(true);
}

export async function dragAlong(call: Call, ms: number, gesture: Drag): Promise<void> {
  await perform(call, ms);
  drag(call.os, gesture);
}

/** Coordinates count from the element's top left, or the app's. They are not checked against the screen. */
function offset(call: Call, x: string, y: string): Point {
  const origin = call.element().view.rect;
  return { x: origin.x + call.number(x), y: origin.y + call.number(y) };
}

/** With no coordinates, the middle of the element or app. */
async function aim(call: Call): Promise<Point> {
  await call.waitForIdle(call.runner.settings.waitForIdleTimeout);
  if ("x" in call.body !== "y" in call.body) {
    throw new WdaError("invalid argument", "Both x and y coordinates must be provided");
  }
  return "x" in call.body ? offset(call, "x", "y") : centre(call.element().view.rect);
}

async function swipe(call: Call): Promise<void> {
  const way = DIRECTIONS[String(call.body.direction).toLowerCase()];
  if (!way) throw new WdaError("invalid argument", `Unsupported swipe direction '${call.body.direction}'`);
  const from = await aim(call);
  const { width, height } = call.element().view.rect;
  const to = { x: from.x + way.x * width * SWIPE_SHARE, y: from.y + way.y * height * SWIPE_SHARE };
  await dragAlong(call, call.os.latency.swipe, { from, to, coast: SWIPE_COAST + call.os.layout.coast });
}

function dragBetween(call: Call, pressSeconds: number, restSeconds: number): Promise<void> {
  const gesture = { from: offset(call, "fromX", "fromY"), to: offset(call, "toX", "toY") };
  const coast = restSeconds > 0 ? 0 : call.os.layout.coast;
  return dragAlong(call, plusHold(call.os.latency.drag, pressSeconds + restSeconds), { ...gesture, coast });
}

/** It taps before it compares, never turns back, and gives up on a tap that changes nothing. */
async function selectOnWheel(call: Call): Promise<void> {
  const { wheel, rect, type } = call.element().view;
  const way = { next: 1, previous: -1 }[String(call.body.order).toLowerCase()];
  const share = call.number("offset", 0.2);
  if (!wheel)
    throw new WdaError(
      "invalid argument",
      `The element is expected to be a valid Picker Wheel control. '${type}' was given instead`,
    );
  if (!way) throw new WdaError("invalid argument", "Only 'previous' and 'next' order values are supported");
  if (share <= 0 || share > 0.5)
    throw new WdaError("invalid argument", "'offset' value is expected to be in range (0.0, 0.5]");
  const attempts = call.number("maxAttempts", 25);
  for (let attempt = 0; attempt < attempts; attempt++) {
    const before = wheel.value;
    await tapAt(call, { x: centre(rect).x, y: centre(rect).y + way * share * rect.height });
    for (let waited = 0; wheel.value === before; waited += WHEEL_POLL_MS) {
      if (waited >= WHEEL_WAIT_MS)
        throw new WdaError(
          "invalid element state",
          nsError("Picker wheel value has not been changed after 2 seconds timeout"),
        );
      await call.take(WHEEL_POLL_MS);
    }
    if (call.body.value === undefined || call.body.value === wheel.value) return;
  }
  throw new WdaError(
    "invalid element state",
    nsError(`Cannot select the expected picker wheel value '${call.body.value}' after ${attempts} attempts`),
  );
}

const GESTURES: Record<string, Route["handle"]> = {
  tap: async (call) => tapAt(call, await aim(call)),
  doubleTap: async (call) => {
    const point = await aim(call);
    await perform(call, call.os.latency.tap);
    doubleTap(call.os, point);
  },
  touchAndHold: async (call) => {
    const point = await aim(call);
    const seconds = call.number("duration");
    await perform(call, plusHold(call.os.latency.tap, seconds));
    hold(call.os, point, seconds);
  },
  swipe,
  dragfromtoforduration: (call) => dragBetween(call, call.number("duration"), 0),
};

export const touchRoutes: Route[] = [
  ...Object.entries(GESTURES).flatMap(([name, handle]) => [
    write(`POST /wda/${name}`, "required", handle),
    write(`POST /wda/element/:uuid/${name}`, "required", handle),
  ]),
  write("POST /wda/pressAndDragWithVelocity", "required", (call) =>
    dragBetween(call, call.number("pressDuration"), call.number("holdDuration")),
  ),
  write("POST /element/:uuid/click", "required", async (call) => tapAt(call, await aim(call))),
  write("POST /wda/pickerwheel/:uuid/select", "required", selectOnWheel),
];
