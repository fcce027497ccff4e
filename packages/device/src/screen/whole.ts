import { replacedBetween } from "./changes";
import { area, bottom } from "./geometry";
import { isBar, isCell, isScrollBar, isScroller, nameOf, scrollerOf } from "./roles";
import type { Screen } from "./screen";
import type { UiNode } from "./tree";

/** No real tree that ends this shallow has been cut: the lowest limit in use is about 15. */
const CUT_MIN_DEPTH = 12;
const SHORT_LIST_GAP_SHARE = 0.3;
/** Fewer rows than this can go by being deleted or folded away. */
const LOST_ROWS_MIN = 10;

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
  if (!viewport || pages < 3 || Number.parseInt(bar?.value ?? "100", 10) > 50) return false;
  const rows = list.children.filter((node) => !isScrollBar(node));
  const lowest = rows.reduce((low, { rect }) => Math.max(low, rect ? bottom(rect) : low), viewport.y);
  return bottom(viewport) - lowest > viewport.height * SHORT_LIST_GAP_SHARE;
}

function rowsOf(screen: Screen): string[] {
  const cells = screen.nodes.filter(isCell);
  const rows = cells.length > 0 ? cells : screen.texts().filter((node) => scrollerOf(node) && !node.children.length);
  return rows.map((row) => [row, ...screen.under(row)].map(nameOf).find(Boolean) ?? "");
}

/** The first rows of a list that an earlier read gave at more than twice the length, and nothing new beside them. */
function lostItsTail(screen: Screen, fullest: Screen): boolean {
  if (screen.nodes.length + LOST_ROWS_MIN > fullest.nodes.length) return false;
  const [rows, all] = [rowsOf(screen), rowsOf(fullest)];
  return (
    rows.length > 0 &&
    all.length - rows.length >= Math.max(LOST_ROWS_MIN, rows.length) &&
    rows.every((row, index) => row === all[index]) &&
    replacedBetween(fullest, screen).fresh.length === 0
  );
}

/** Why this read cannot prove that something is absent; null when it looks whole. */
export function doubtAbout(screen: Screen, depthLimit: number, fullest: Screen | null = null): string | null {
  const depth = screen.nodes.reduce((most, node) => Math.max(most, node.depth), 0);
  if (depth >= depthLimit) return `the tree is cut at the runner's depth limit of ${depthLimit}`;
  if (screen.texts().length === 0) return "the tree holds no text at all";
  const deepest = screen.nodes.filter((node) => node.depth === depth);
  if (looksCut(screen, deepest)) return `the tree looks cut at depth ${depth}`;
  if (fullest && lostItsTail(screen, fullest)) return "a list came back far shorter than in an earlier read";
  const short = screen.nodes.some((node) => isScroller(node) && screen.isLive(node) && stopsShort(screen, node));
  return short ? "a list came back shorter than its scroll bar says it is" : null;
}
