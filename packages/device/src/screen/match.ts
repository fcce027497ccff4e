import type { Rect, Target } from "@truetap/protocol";
import { fieldFor, switchFor } from "./controls";
import { area, bottom, centre, holds, overlap, right } from "./geometry";
import type { Placement } from "./layers";
import { matchPattern } from "./pattern";
import { isCell, isControl, isField, isFrame, isOn, isScrollBar, isSwitch, nameOf, shownValue } from "./roles";
import type { Screen } from "./screen";
import { Closeness, fold, respell, textMatcher } from "./text";
import { closest, type UiNode, within } from "./tree";

/** One thing that a target names. */
export interface Candidate {
  /** The node that stands for it: the control, where a label is repeated on several nested nodes. */
  node: UiNode;
  placement: Exclude<Placement, { state: "hidden" }>;
}

type Scored = Map<UiNode, number>;

function scoreText(nodes: readonly UiNode[], { text, match }: Target): Scored {
  if (text === undefined) return new Map(nodes.map((node) => [node, Closeness.exact]));
  const closeness = textMatcher(text, match);
  const scored: Scored = new Map();
  for (const node of nodes) {
    const shown = [node.label, shownValue(node)].map((own) => (own === null ? null : closeness(own)));
    // An identifier is a programmer's word, so a part of one means nothing.
    const byId = node.id === null ? null : closeness(node.id);
    const scores = [...shown, byId !== null && byId < Closeness.part ? byId : null].filter((score) => score !== null);
    if (scores.length > 0) scored.set(node, Math.min(...scores));
  }
  return scored;
}

function byPattern(
  nodes: UiNode[],
  pattern: string | undefined,
  textsOf: (node: UiNode) => (string | null)[],
): UiNode[] {
  if (pattern === undefined) return nodes;
  const entries = nodes.flatMap((node) =>
    [...new Set(textsOf(node).flatMap((text) => (text ? [text, respell(text)] : [])))].map((text) => ({ node, text })),
  );
  const found = matchPattern(
    pattern,
    entries.map(({ text }) => text),
  );
  return [...new Set(entries.filter((_, index) => found[index]).map(({ node }) => node))];
}

function hasValue(screen: Screen, node: UiNode, wanted: string): boolean {
  const toggle = switchFor(screen, node);
  if (toggle && /^(1|0|on|off|true|false)$/i.test(wanted)) return isOn(toggle) === /^(1|on|true)$/i.test(wanted);
  const same = (text: string | null): boolean => text !== null && respell(text) === respell(wanted);
  const field = isField(node) ? node : fieldFor(screen, node);
  // An empty field reports its placeholder, which is not its value.
  if (field) return same(field.value === field.placeholder ? "" : (field.value ?? ""));
  if (same(node.value)) return true;
  // A row shows its value as a second text, or after a comma in its label.
  const row = closest(node, isCell) ?? node;
  const others = [row, ...screen.under(row)].filter((other) => other !== node && nameOf(other) !== nameOf(node));
  const tail = node.label?.split(", ").slice(1).join(", ") || null;
  return same(tail) || (row !== node && same(row.value)) || others.some((other) => same(nameOf(other)));
}

function inState(screen: Screen, node: UiNode, { value, enabled, checked, selected }: Target): boolean {
  const control = closest(node, isControl) ?? node;
  if (enabled !== undefined && (node.enabled && control.enabled) !== enabled) return false;
  if (selected !== undefined && (node.selected || control.selected) !== selected) return false;
  if (checked !== undefined && isOn(switchFor(screen, node) ?? control) !== checked) return false;
  return value === undefined || hasValue(screen, node, value);
}

const BESIDE = {
  below: (rect: Rect, anchor: Rect) => centre(rect).y >= bottom(anchor) || rect.y >= centre(anchor).y,
  above: (rect: Rect, anchor: Rect) => centre(rect).y <= anchor.y || bottom(rect) <= centre(anchor).y,
  left_of: (rect: Rect, anchor: Rect) => centre(rect).x <= anchor.x,
  right_of: (rect: Rect, anchor: Rect) => centre(rect).x >= right(anchor),
};

function gap(a: Rect, b: Rect): number {
  const across = Math.max(0, a.x - right(b), b.x - right(a));
  const down = Math.max(0, a.y - bottom(b), b.y - bottom(a));
  // Things on one line belong together, however wide the screen.
  return across / 10 + down + Math.abs(centre(a).y - centre(b).y) / 10;
}

/** Keeps the candidates on the asked side of their anchors, and of those the nearest unless an index will choose. */
function beside(screen: Screen, candidates: Candidate[], target: Target): Candidate[] {
  const gaps = new Map(candidates.map((candidate) => [candidate, 0]));
  for (const [key, lies] of Object.entries(BESIDE)) {
    const anchor = target[key as keyof typeof BESIDE];
    if (!anchor) continue;
    const rects = innermostOf(relatives(screen, anchor)).flatMap((node) => node.rect ?? []);
    for (const [candidate, sum] of gaps) {
      const { rect } = candidate.placement;
      const near = rects.filter((other) => lies(rect, other)).map((other) => gap(rect, other));
      if (near.length === 0) gaps.delete(candidate);
      else gaps.set(candidate, sum + Math.min(...near));
    }
  }
  const least = [...gaps.values()].reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  return [...gaps].filter(([, sum]) => target.index !== undefined || sum <= least + 1).map(([candidate]) => candidate);
}

function nestedIn(screen: Screen, nodes: UiNode[], { inside, contains, contains_all = [] }: Target): UiNode[] {
  let kept = nodes;
  if (inside) {
    // A row is named by a text in it, so "inside" that text means inside the row.
    const outers = relatives(screen, inside).map((node) =>
      node.children.length ? node : (closest(node, isCell) ?? node),
    );
    const encloses = (outer: UiNode, node: UiNode): boolean =>
      within(node, outer) ||
      (node.rect !== null && area(node.rect) < area(outer.rect) && holds(outer.rect, centre(node.rect)));
    kept = kept.filter((node) => outers.some((outer) => outer !== node && encloses(outer, node)));
  }
  for (const inner of contains ? [contains, ...contains_all] : contains_all) {
    const inners = relatives(screen, inner);
    kept = kept.filter((node) => inners.some((inner) => inner !== node && within(inner, node)));
  }
  return kept;
}

function innermostOf(nodes: readonly UiNode[]): UiNode[] {
  return nodes.filter((node, index) => (nodes[index + 1]?.order ?? Number.POSITIVE_INFINITY) > node.end);
}

/** The nodes that match most closely, in document order, before repeats of one label are gathered. */
function matchingNodes(screen: Screen, target: Target): UiNode[] {
  const type = target.type?.replace(/^XCUIElementType/i, "").toLowerCase();
  let nodes = screen.nodes.filter(
    (node) =>
      !isFrame(node) &&
      !isScrollBar(node) &&
      (type === undefined || node.type.toLowerCase() === type) &&
      // XML cannot tell an identifier from a label that equals it.
      (target.id === undefined || (node.id ?? node.label) === target.id),
  );
  nodes = byPattern(nodes, target.pattern, (node) => [node.label, shownValue(node), node.id]);
  nodes = byPattern(nodes, target.id_pattern, (node) => [node.id ?? node.label]);
  const scored = scoreText(nodes, target);
  const placed = nestedIn(screen, [...scored.keys()], target).filter((node) => screen.place(node).state !== "hidden");
  const best = placed.reduce((least, node) => Math.min(least, scored.get(node) ?? least), Number.POSITIVE_INFINITY);
  // The state is asked of the closest match, so that "Wi-Fi" is never answered by "Wi-Fi Assist".
  return placed.filter((node) => scored.get(node) === best && inState(screen, node, target));
}

/** The nodes that a target inside another target names. */
function relatives(screen: Screen, target: Target): UiNode[] {
  const narrowed = target.index !== undefined || Object.keys(BESIDE).some((key) => key in target);
  if (!narrowed) return matchingNodes(screen, target);
  const found = findCandidates(screen, target).map(({ node }) => node);
  const picked = target.index === undefined ? found : [found.at(target.index) ?? []].flat();
  return picked.sort((a, b) => a.order - b.order);
}

/** The nearest control that repeats the label of `leaf`, with a switch before anything else. */
function controlOf(leaf: UiNode, matched: Set<UiNode>): UiNode {
  const repeats = (test: (node: UiNode) => boolean): UiNode | null =>
    closest(leaf, (node) => matched.has(node) && test(node));
  return repeats(isSwitch) ?? repeats(isControl) ?? leaf;
}

function sameThing(a: UiNode, b: UiNode): boolean {
  if (a === b || overlap(a.rect, b.rect) > 0.8) return true;
  const row = closest(a, isCell);
  const separateControls = isControl(a) && isControl(b) && a !== row && b !== row;
  return row !== null && row === closest(b, isCell) && !separateControls;
}

function rank(node: UiNode): number {
  return isSwitch(node) ? 3 : isCell(node) ? 1 : isControl(node) ? 2 : 0;
}

/** Everything that `target` names, top to bottom, whether shown, covered or off screen. `index` is not applied. */
export function findCandidates(screen: Screen, target: Target): Candidate[] {
  const nodes = matchingNodes(screen, target);
  const matched = new Set(nodes);
  const things: Candidate[] = [];
  for (const leaf of innermostOf(nodes)) {
    const node = controlOf(leaf, matched);
    const placement = screen.place(node);
    if (placement.state === "hidden") continue;
    // Repeats are neighbours in document order, which keeps this linear on a long list.
    const twin = things
      .slice(-4)
      .find(
        (thing) =>
          thing.placement.state === placement.state &&
          sameThing(thing.node, node) &&
          overlapsInHeight(thing, placement),
      );
    if (!twin) things.push({ node, placement });
    else if (rank(node) > rank(twin.node)) Object.assign(twin, { node, placement });
  }
  const position = ({ placement: a }: Candidate, { placement: b }: Candidate): number =>
    a.rect.y - b.rect.y || a.rect.x - b.rect.x;
  return beside(screen, things, target).sort(position);
}

/** Children of off-screen cells all report one made-up rect, so their true places must agree too. */
function overlapsInHeight({ node, placement: a }: Candidate, b: Candidate["placement"]): boolean {
  const row = closest(node, isCell)?.rect ?? a.rect;
  return b.rect.y < bottom(row) && row.y < bottom(b.rect);
}

/** A node as an error names it, such as `Button "Save" at (201, 480)`. */
export function describeNode({ type, rect, id }: UiNode, name: string | null): string {
  const at = rect && centre(rect);
  const called = name ?? id;
  return [
    type,
    called && JSON.stringify(called.slice(0, 80).toWellFormed()),
    at && `at (${Math.round(at.x)}, ${Math.round(at.y)})`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** All the texts that show, in order, with repeats of one label left out. */
export function screenText(screen: Screen): string {
  const texts = screen
    .texts()
    .filter((node) => screen.shows(node))
    .flatMap((node) => [node.label, shownValue(node)])
    .flatMap((text) => (text ? [respell(text)] : []));
  return texts.filter((text, index) => index === 0 || fold(text) !== fold(texts[index - 1] ?? "")).join(" ");
}
