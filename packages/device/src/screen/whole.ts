import type { Rect } from "@truetap/protocol";
import { type Item, itemsOf, replacedBetween, sameSpot, withoutDigits } from "./changes";
import { area, bottom, intersect } from "./geometry";
import { isBar, isCell, isControl, isScrollBar, isScroller, nameOf, scrollerOf } from "./roles";
import type { Screen } from "./screen";
import { closest, type UiNode, within } from "./tree";

/** No real tree that ends this shallow has been cut: the lowest limit in use is about 15. */
const CUT_MIN_DEPTH = 12;
const SHORT_LIST_GAP_SHARE = 0.3;
/** Fewer rows than this can go by being deleted. */
const LOST_ROWS_MIN = 5;
/** A banner and a countdown go on changing in a list that comes back short. */
const NOISY_ITEMS_MAX = 2;
/** A list with rows this many screens beyond its window does not recycle them, so it should hold them all. */
const UNRECYCLED_PAGES = 4;

function looksCut(screen: Screen, deepest: readonly UiNode[]): boolean {
  // A real leaf is a text, an image or a control. A cut leaves containers with nothing in them.
  const hollow = (node: UiNode): boolean =>
    isScroller(node) ||
    isBar(node) ||
    (isCell(node) && !nameOf(node)) ||
    (node.type === "Other" &&
      !nameOf(node) &&
      !node.id &&
      area(node.rect) > area(screen.bounds) / 4 &&
      screen.isLive(node));
  return (
    deepest.some((node) => node.depth >= CUT_MIN_DEPTH && hollow(node)) &&
    !deepest.some((node) => node.type === "StaticText")
  );
}

/** A list whose scroll bar says that more lies below, while its rows stop well short of its lower edge. */
function stopsShort(screen: Screen, list: UiNode): boolean {
  const viewport = screen.viewport(list);
  const bar = list.children.find((node) => isScrollBar(node) && (node.rect?.height ?? 0) > (node.rect?.width ?? 0));
  const pages = Number(/\d+/.exec(bar?.label ?? "")?.[0] ?? 1);
  if (!viewport || !list.rect || pages < 3 || Number.parseInt(bar?.value ?? "100", 10) > 50) return false;
  const rows = list.children.filter((node) => !isScrollBar(node));
  const lowest = rows.reduce((low, { rect }) => Math.max(low, rect ? bottom(rect) : low), viewport.y);
  const highest = rows.reduce((high, { rect }) => Math.min(high, rect?.y ?? high), viewport.y);
  const held = (lowest - highest) / list.rect.height;
  if (rows.some(isCell) && held >= UNRECYCLED_PAGES && held < pages * 0.75) return true;
  return bottom(viewport) - lowest > viewport.height * SHORT_LIST_GAP_SHARE;
}

function rowsOf(screen: Screen): UiNode[] {
  const cells = screen.nodes.filter(isCell);
  if (cells.length > 0) return cells;
  const leaves = screen.texts().filter((node) => node.children.length === 0 && !closest(node, isBar));
  return leaves.some(scrollerOf) ? leaves.filter(scrollerOf) : leaves;
}

export function countRows(screen: Screen): number {
  return rowsOf(screen).length;
}

/** How many rows are missing from the end of a list that an earlier read gave, when little else is new. */
export function rowsLost(screen: Screen, earlier: Screen): number {
  if (screen.nodes.length >= earlier.nodes.length) return 0;
  const names = (of: Screen): string[] =>
    rowsOf(of).map((row) => [row, ...of.under(row)].map(nameOf).find(Boolean) ?? "");
  const [rows, all] = [names(screen), names(earlier)];
  const known = new Set(all);
  const altered = rows.filter((row, index) => row !== all[index]);
  const anyKept = rows.some((row, index) => withoutDigits(row) === withoutDigits(all[index] ?? ""));
  const starts = anyKept && altered.length <= NOISY_ITEMS_MAX && !altered.some((row) => known.has(row));
  const { gone, fresh } = replacedBetween(earlier, screen);
  const inPlace = ({ rect }: Item): boolean => gone.some((was) => sameSpot(was.rect, rect));
  if (!starts || fresh.length > NOISY_ITEMS_MAX || !fresh.every(inPlace)) return 0;
  // Whatever lay below rows that really went has moved up.
  const levels = new Set(itemsOf(earlier).map(({ rect }) => rect.y));
  return itemsOf(screen).every(({ rect }) => levels.has(rect.y)) ? all.length - rows.length : 0;
}

/** A list's last row, and the two places below it where the tree has nothing and more rows would show. */
export function placesBelowList(screen: Screen): Rect[] | null {
  const [before, last] = rowsOf(screen).slice(-2);
  const viewport = last && screen.viewport(scrollerOf(last));
  if (!before?.rect || !last?.rect || !viewport || screen.popup) return null;
  const { rect } = last;
  const pitch = rect.y - before.rect.y;
  if (pitch < rect.height - 1 || rect.height !== before.rect.height) return null;
  const places = [0, 1, 2].map((row) => ({ ...rect, y: rect.y + row * pitch }));
  const below = { ...viewport, y: bottom(rect) + 1, height: 2 * pitch - 1 };
  const taken = screen.nodes.some((node) => !within(last, node) && drawsSomething(node) && intersect(node.rect, below));
  return taken || bottom(below) > bottom(viewport) ? null : places;
}

function drawsSomething(node: UiNode): boolean {
  return !isScrollBar(node) && (nameOf(node) !== null || node.type === "Image" || isControl(node));
}

/** Whether a list ends in the tree where an earlier read went on. Only the pixels can clear it. */
export function lostItsTail(screen: Screen, fullest: Screen | null): boolean {
  return fullest !== null && rowsLost(screen, fullest) >= LOST_ROWS_MIN;
}

/** Why this read cannot prove that something is absent; null when it looks whole. */
export function doubtAbout(screen: Screen, depthLimit: number): string | null {
  const depth = screen.nodes.reduce((most, node) => Math.max(most, node.depth), 0);
  if (depth >= depthLimit) return `the tree is cut at the runner's depth limit of ${depthLimit}`;
  if (screen.texts().length === 0) return "the tree holds no text at all";
  const { popup } = screen;
  if (popup && screen.texts().every((node) => within(node, popup)))
    return "the tree holds the popup, and not what it hides";
  const deepest = screen.nodes.filter((node) => node.depth === depth);
  if (looksCut(screen, deepest)) return `the tree looks cut at depth ${depth}`;
  const short = screen.nodes.some((node) => isScroller(node) && screen.isLive(node) && stopsShort(screen, node));
  return short ? "a list came back shorter than its scroll bar says it is" : null;
}
