import type { Direction, Rect } from "@truetap/protocol";
import { changesBetween, type Item, itemsOf, placesOfTexts, withoutDigits } from "./changes";
import { area, intersect, sameRect } from "./geometry";
import { isCell, nameOf } from "./roles";
import type { Screen } from "./screen";
import type { Scroll } from "./scrolling";

/** A number that changes in place by no more than this is counting, and is not another row's. */
const TICK_MAX = 5;
const TIME = /\d:\d\d/;

/** How content followed a drag. */
export interface Movement {
  how: string;
  /** Null when no text is in both reads, as after a fling or a page turn. */
  points: number | null;
  /** Most of what shows moved, which a carousel or a ticker does not make it do. */
  whole: boolean;
}

function along(direction: Direction, from: Rect, to: Rect): number {
  return { down: from.y - to.y, up: to.y - from.y, right: from.x - to.x, left: to.x - from.x }[direction];
}

function onlyTicked(was: Item, is: Item): boolean {
  if (was.rect.y !== is.rect.y || withoutDigits(was.content) !== withoutDigits(is.content)) return false;
  const [from = "", to = ""] = [was, is].map(({ node }) => nameOf(node) ?? "");
  return TIME.test(to) || Math.abs(Number(/\d+/.exec(from)) - Number(/\d+/.exec(to))) <= TICK_MAX;
}

/** For when no text shows how far: other texts have come, or rows that all read alike are at other heights. */
function replaced(before: Screen, after: Screen, viewport: Rect): boolean {
  const [old = [], now = []] = [before, after].map((screen) =>
    itemsOf(screen).filter(({ rect }) => intersect(rect, viewport)),
  );
  const named = now.filter(({ node }) => nameOf(node) && node.children.length === 0);
  const fresh = named.filter((item) => !old.some((was) => was.content === item.content || onlyTicked(was, item)));
  if (fresh.length >= 2 && fresh.length > named.length / 2) return true;
  const rows = now.filter(({ node }) => isCell(node));
  const alike = rows.length >= 3 && rows.every((row) => old.some((was) => was.content === row.content));
  return alike && rows.every((row) => !old.some((was) => sameRect(was.rect, row.rect)));
}

/** One item that fills much of the view, such as a photo, is now another. */
function turnedPage(before: Screen, after: Screen, viewport: Rect): boolean {
  return changesBetween(before, after).fresh.some(
    ({ node, rect }) =>
      node.children.length === 0 &&
      area(intersect(rect, viewport)) > area(viewport) / 3 &&
      !TIME.test(nameOf(node) ?? ""),
  );
}

/** How the content moved between two reads; null when it did not move the way that `scroll` asked. */
export function movementOf(before: Screen, after: Screen, { viewport, direction }: Scroll): Movement | null {
  if (before.appName !== after.appName) return null;
  const now = placesOfTexts(after);
  const shifts = [...placesOfTexts(before)].flatMap(([key, from]) => {
    const to = now.get(key);
    return from && to && (intersect(from, viewport) || intersect(to, viewport)) ? along(direction, from, to) : [];
  });
  const moves = shifts.filter((shift) => shift !== 0).sort((a, b) => a - b);
  const points = moves[moves.length >> 1];
  if (points === undefined) {
    const whole = replaced(before, after, viewport);
    return whole || turnedPage(before, after, viewport) ? { how: "other content shows", points: null, whole } : null;
  }
  if (points < 0) return null;
  const together = moves.filter((shift) => Math.abs(shift - points) <= Math.max(2, points / 4)).length;
  const whole = (together >= 3 && together > shifts.length / 2) || replaced(before, after, viewport);
  return { how: `the content moved ${Math.round(points)} points`, points, whole };
}
