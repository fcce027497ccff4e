import type { Direction, Point, Rect } from "@truetap/protocol";
import { area, bottom, centre, grow, holds, intersect, right } from "./geometry";
import { isCell, isField, isScrollBar, isScroller, isSwitch, isWheel, scrollerOf } from "./roles";
import type { Screen } from "./screen";
import { isSpringBoard, shownIcons } from "./springboard";
import { closest, type UiNode, within } from "./tree";

/** A drag of more than this share of the viewport could skip rows. */
const DRAG_MAX_SHARE = 0.6;
/** A shorter drag is taken for a tap. */
const DRAG_MIN_POINTS = 44;
/** A drag that starts nearer an edge than this belongs to the system. */
const EDGE = { side: 24, top: 64, bottom: 44 };
const FILLED_MIN_TEXTS = 5;
const FILLED_GAP_POINTS = 120;

export const OPPOSITE: Record<Direction, Direction> = { up: "down", down: "up", left: "right", right: "left" };

/** `direction` is the side that it reveals, so the finger moves the other way. */
export interface Scroll {
  from: Point;
  to: Point;
  viewport: Rect;
  direction: Direction;
}

export function isVertical(direction: Direction): boolean {
  return direction === "up" || direction === "down";
}

function awayFromEdges({ bounds }: Screen, viewport: Rect | null): Rect | null {
  const { side, top, bottom: low } = EDGE;
  return intersect(viewport, { x: side, y: top, width: bounds.width - 2 * side, height: bounds.height - top - low });
}

/** The largest list or page in front. */
export function mainScroller(screen: Screen): UiNode | null {
  const { popup } = screen;
  const inFront = screen.nodes.filter(
    (node) => isScroller(node) && screen.isLive(node) && (!popup || within(node, popup)),
  );
  return inFront.reduce<UiNode | null>(
    (best, node) => (area(screen.viewport(node)) >= Math.max(1, area(best && screen.viewport(best))) ? node : best),
    null,
  );
}

/** The home screen, whose pages lie side by side. */
export function isPaged(screen: Screen): boolean {
  return isSpringBoard(screen) && shownIcons(screen).length > 0;
}

/** Whether the content runs on to the foot of the screen, and the tree holds little beyond it. */
export function mayRecycle(screen: Screen): boolean {
  const list = mainScroller(screen);
  const viewport = screen.viewport(list);
  const rects = screen.texts().flatMap((node) => (node.rect && (!list || within(node, list)) ? node.rect : []));
  if (!viewport || screen.popup || rects.length < FILLED_MIN_TEXTS) return false;
  const beyond = rects.reduce((lowest, rect) => Math.max(lowest, bottom(rect)), 0) - bottom(viewport);
  return beyond > -FILLED_GAP_POINTS && beyond < viewport.height / 2;
}

/** Whether there may be rows that the tree does not hold. */
export function mayHideMore(screen: Screen): boolean {
  if (isPaged(screen)) return true;
  if (screen.popup) return false;
  const list = mainScroller(screen);
  if (!list) return mayRecycle(screen) || screen.nodes.some((node) => isCell(node) && screen.shows(node));
  const bar = list.children.find((node) => isScrollBar(node) && (node.rect?.height ?? 0) > (node.rect?.width ?? 0));
  return /\d+/.exec(bar?.label ?? "")?.[0] !== "1";
}

/** Null when every place to put the finger would turn a wheel or move a slider. */
export function planScroll(
  screen: Screen,
  area: Rect | null,
  direction: Direction,
  wanted = Number.POSITIVE_INFINITY,
  along?: number,
): Scroll | null {
  const viewport = awayFromEdges(screen, area);
  if (!viewport) return null;
  const vertical = isVertical(direction);
  const [start, length] = vertical ? [viewport.y, viewport.height] : [viewport.x, viewport.width];
  const [acrossStart, across] = vertical ? [viewport.x, viewport.width] : [viewport.y, viewport.height];
  const distance = Math.max(DRAG_MIN_POINTS, Math.min(wanted, length * (vertical ? DRAG_MAX_SHARE : 0.8)));
  const sign = direction === "down" || direction === "right" ? -1 : 1;
  const grabs = (node: UiNode): boolean =>
    isWheel(node) || node.type === "Slider" || isField(node) || (isSwitch(node) && !node.children.length);
  const hazards = screen.nodes.filter((node) => node.rect && grabs(node) && screen.shows(node));
  const starts = [0.5 - (sign * distance) / length / 2, 0.5 - sign * 0.45, 0.5, 0.5 + sign * 0.25].flatMap((share) =>
    [along ?? acrossStart + across / 2, acrossStart + across * 0.2, acrossStart + 2].map((cross) => {
      const main = start + length * share;
      return vertical ? { x: cross, y: main } : { x: main, y: cross };
    }),
  );
  const clearOf = (nodes: UiNode[]) => (point: Point) => !nodes.some(({ rect }) => rect && holds(grow(rect, 4), point));
  // A field only might take the drag, so starting on one is better than not scrolling.
  const from = starts.find(clearOf(hazards)) ?? starts.find(clearOf(hazards.filter((node) => !isField(node))));
  if (!from) return null;
  const { width, height } = screen.bounds;
  const moved = (at: number, size: number): number => Math.min(size - 2, Math.max(2, at + sign * distance));
  const to = vertical ? { x: from.x, y: moved(from.y, height) } : { x: moved(from.x, width), y: from.y };
  return { from, to, viewport, direction };
}

/** The drag that brings `rect`, where `node` is, towards the middle of its list. Null when it is in no list. */
export function planToClear(screen: Screen, node: UiNode, rect: Rect): Scroll | null {
  const scrollers: UiNode[] = [];
  for (let scroller = scrollerOf(node); scroller; scroller = scrollerOf(scroller)) scrollers.unshift(scroller);
  // Some pages scroll though their tree names no scroller.
  const loose = closest(node, isCell) !== null || !holds(screen.viewport(null), centre(rect));
  const viewports = (scrollers.length > 0 || !loose ? scrollers : [null]).flatMap(
    (scroller) => screen.viewport(scroller) ?? [],
  );
  const point = centre(rect);
  const viewport = viewports.find((candidate) => !holds(candidate, point)) ?? viewports.at(-1);
  if (!viewport) return null;
  const middle = centre(viewport);
  const level = point.y >= viewport.y && point.y < bottom(viewport);
  if (level && (point.x < viewport.x || point.x >= right(viewport)))
    return planScroll(screen, viewport, point.x > middle.x ? "right" : "left", Math.abs(point.x - middle.x), point.y);
  return planScroll(screen, viewport, point.y > middle.y ? "down" : "up", Math.abs(point.y - middle.y));
}

/** The same drag, for a list that goes `gain` times as far as the finger. */
export function shortened(scroll: Scroll, gain: number): Scroll {
  const { from, to } = scroll;
  const length = Math.abs(to.y - from.y);
  const wanted = Math.min(length, Math.max(DRAG_MIN_POINTS, length / gain));
  return { ...scroll, to: { x: to.x, y: from.y + Math.sign(to.y - from.y) * wanted } };
}
