import type { Point, Rect } from "@truetap/protocol";

export function right(rect: Rect): number {
  return rect.x + rect.width;
}

export function bottom(rect: Rect): number {
  return rect.y + rect.height;
}

export function area(rect: Rect | null): number {
  return rect ? rect.width * rect.height : 0;
}

export function centre(rect: Rect): Point {
  return { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
}

/** Null when the edges enclose nothing. */
function between(x: number, y: number, toX: number, toY: number): Rect | null {
  return toX > x && toY > y ? { x, y, width: toX - x, height: toY - y } : null;
}

export function intersect(a: Rect | null, b: Rect | null): Rect | null {
  if (!a || !b) return null;
  return between(Math.max(a.x, b.x), Math.max(a.y, b.y), Math.min(right(a), right(b)), Math.min(bottom(a), bottom(b)));
}

export function union(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { x, y, width: Math.max(right(a), right(b)) - x, height: Math.max(bottom(a), bottom(b)) - y };
}

export function grow(rect: Rect, by: number): Rect {
  return { x: rect.x - by, y: rect.y - by, width: rect.width + 2 * by, height: rect.height + 2 * by };
}

export function holds(rect: Rect | null, { x, y }: Point): boolean {
  return rect !== null && x >= rect.x && x < right(rect) && y >= rect.y && y < bottom(rect);
}

/** How much of the smaller rect lies in the other, from 0 to 1. */
export function overlap(a: Rect | null, b: Rect | null): number {
  const shared = area(intersect(a, b));
  return shared && shared / Math.min(area(a), area(b));
}

export function sameRect(a: Rect | null, b: Rect | null, slack = 1): boolean {
  if (!a || !b) return a === b;
  return (["x", "y", "width", "height"] as const).every((key) => Math.abs(a[key] - b[key]) <= slack);
}

/** The largest rectangle of `rect` that `cover` leaves clear. */
export function subtract(rect: Rect | null, cover: Rect): Rect | null {
  if (!rect || !intersect(rect, cover)) return rect;
  const sides = [
    between(rect.x, rect.y, right(rect), cover.y),
    between(rect.x, bottom(cover), right(rect), bottom(rect)),
    between(rect.x, rect.y, cover.x, bottom(rect)),
    between(right(cover), rect.y, right(rect), bottom(rect)),
  ];
  return sides.reduce((largest, side) => (area(side) > area(largest) ? side : largest));
}
