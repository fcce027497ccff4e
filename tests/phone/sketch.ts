// A second, sparse phone that shares nothing with the virtual iPhone, for screens that it does not have.
import { SimulatedClock } from "@truetap/virtual-iphone";
import sharp from "sharp";
import { rigOf } from "../support/phone";

const [WIDTH, HEIGHT, SHRINK] = [390, 844, 4];

/** `ink` is drawn and is in no tree, and so is the whole of a node that is `unlisted`. */
export function node(type, label, [x, y, width, height], more = {}) {
  return { type, label, rect: { x, y, width, height }, children: [], ...more };
}
export const text = (label, x, y) => node("StaticText", label, [x, y, 9 * label.length, 20]);
export const button = (label, y, onTap) => node("Button", label, [40, y, 310, 48], { onTap });

const flatten = (nodes) => nodes.flatMap((each) => [each, ...flatten(each.children)]);
const holds = ({ rect }, { x, y }) => x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;

function source({ type, label, value, id, rect, placeholderValue, traits, children }, visibility) {
  return {
    type,
    label,
    name: id ?? label,
    rawIdentifier: id ?? null,
    value: value ?? (type === "StaticText" ? label : null),
    placeholderValue,
    traits,
    rect,
    isEnabled: "1",
    ...(visibility && { isVisible: rect.y < HEIGHT && rect.y + rect.height > 0 ? "1" : "0" }),
    ...(children.length > 0 && {
      children: children.flatMap((child) => (child.unlisted ? [] : source(child, visibility))),
    }),
  };
}

/** Each character is a bar of its own shade, so that a text that changes changes only those pixels. */
async function draw(nodes) {
  const [width, height] = [WIDTH, HEIGHT].map((points) => Math.ceil(points / SHRINK));
  const pixels = Buffer.alloc(width * height, 255);
  for (const { rect, label, value, ink } of flatten(nodes)) {
    const marks = `${ink ?? value ?? label ?? ""}`;
    const [left, top, across, down] = [rect.x, rect.y, rect.width, rect.height].map((at) => Math.round(at / SHRINK));
    for (let x = Math.max(0, left); marks && x < Math.min(width, left + across); x++)
      for (let y = Math.max(0, top); y < Math.min(height, top + down); y++)
        pixels[y * width + x] = (marks.charCodeAt(Math.floor(((x - left) / across) * marks.length)) * 67) % 230;
  }
  return (
    await sharp(pixels, { raw: { width, height, channels: 1 } })
      .png()
      .toBuffer()
  ).toString("base64");
}

/** `screen(ms)` gives the nodes that show at that time. `routes` adds to the few that it knows. */
export function sketchedPhone(screen, { readMs = 180, tapMs = 500, routes = {} } = {}) {
  const clock = new SimulatedClock();
  const taps = [];
  let [sessionId, page] = [null, null];
  const icons = () =>
    ["A", "B", "C", "D"].map((name, at) => node("Icon", `${name}${page}`, [20 + at * 90, 90, 70, 70]));
  const nodes = () => (page === null ? screen(clock.monotonic()) : icons());
  const known = {
    "/status": () => ({ ready: true }),
    "/health": () => null,
    "/session": () => {
      sessionId = "SKETCH";
    },
    "/appium/settings": () => ({ snapshotMaxDepth: 60 }),
    "/wda/locked": () => false,
    "/wda/activeAppInfo": () => ({ bundleId: page === null ? "com.example.sketch" : "com.apple.springboard" }),
    "/screenshot": () => clock.hold(draw(nodes())),
    "/source": async (_body, query) => {
      await clock.sleep(readMs);
      const root = node("Application", page === null ? "Sketch" : " ", [0, 0, WIDTH, HEIGHT], { children: nodes() });
      return source(root, !query.includes("visible"));
    },
    "/wda/tap": async (point) => {
      await clock.sleep(tapMs / 2);
      const hit = flatten(nodes()).findLast((each) => holds(each, point) && each.type !== "StaticText");
      taps.push(hit?.label ?? hit?.id ?? null);
      hit?.onTap?.(clock.monotonic());
      await clock.sleep(tapMs / 2);
    },
    "/wda/homescreen": () => {
      page = 0;
    },
    "/wda/dragfromtoforduration": ({ fromX, toX }) => {
      if (page !== null) page = Number(fromX > toX);
    },
    ...routes,
  };
  async function send({ path, body }) {
    const [route, query = ""] = path.replace("/session/SKETCH", "").split("?");
    const value = known[route] ? await known[route](body, query) : { error: "unknown command", message: route };
    return { status: value?.error ? 404 : 200, body: JSON.stringify({ value: value ?? null, sessionId }) };
  }
  return { taps, ...rigOf({ send, close: async () => {} }, clock) };
}
