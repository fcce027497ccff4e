import type { Rect } from "@truetap/protocol";
import { area, bottom, centre, holds, intersect, right, subtract } from "./geometry";
import { isBar, isCell, isControl, nameOf, scrollerOf } from "./roles";
import type { Screen } from "./screen";
import { closest, type UiNode, within } from "./tree";

export type Placement =
  /** `clear` is the part that a finger can reach. It is `comfortable` when that is most of the node. */
  | { state: "shown"; rect: Rect; clear: Rect; comfortable: boolean }
  | { state: "off_screen"; rect: Rect }
  | { state: "covered"; rect: Rect; by: "popup" | "keyboard" | "bar" }
  | { state: "hidden" };

/** Less than this of a node is a sliver, which nobody could read or press. */
const SLIVER_POINTS = 6;
/** A taller "bar" is a see-through wrapper: on iOS 26 a toolbar can have the size of the screen. */
const BAR_MAX_SHARE = 0.3;

interface Cover {
  node: UiNode;
  rect: Rect;
}

/** Works out what lies over what. A tree holds covered nodes, and calls some of them visible. */
export class Layers {
  readonly keyboard: Rect | null = null;
  private readonly keyboardRoot: UiNode | null = null;
  private readonly covers: Cover[];

  constructor(private readonly screen: Screen) {
    const { bounds, nodes } = screen;
    const keys = nodes.findLast((node) => node.type === "Keyboard" && screen.isLive(node));
    if (keys?.rect) {
      // The suggestions above the keys and the dictation row below them belong to its container.
      this.keyboardRoot = outermost(keys, bounds.height * 0.6);
      const top = Math.min(keys.rect.y, this.keyboardRoot.rect?.y ?? keys.rect.y);
      this.keyboard = { x: 0, y: top, width: bounds.width, height: bounds.height - top };
    }
    this.covers = nodes.flatMap((node) => {
      const floats = isBar(node) || isControl(node) || (node.type === "Other" && node.label !== null);
      if (!floats || !node.rect || node.rect.height > bounds.height * BAR_MAX_SHARE || !screen.isLive(node)) return [];
      // A floating search field takes touches over its whole glass, which is wider than the field.
      const holder = node.type === "SearchField" ? outermost(node, bounds.height * 0.15) : node;
      const rect = intersect(holder.rect, this.window(node));
      return rect ? [{ node: holder, rect }] : [];
    });
  }

  place(node: UiNode): Placement {
    const rect = trueRect(node);
    if (!rect) return { state: "hidden" };
    const { popup } = this.screen;
    const inKeyboard = this.keyboardRoot !== null && within(node, this.keyboardRoot);
    const onScreen = substantial(intersect(rect, this.window(node)), rect);
    if (!onScreen) return this.reachable(node) ? { state: "off_screen", rect } : { state: "hidden" };
    if (popup && !within(node, popup) && !inKeyboard) return { state: "covered", rect, by: "popup" };

    const aboveKeyboard =
      this.keyboard && !inKeyboard ? substantial(subtract(onScreen, this.keyboard), rect) : onScreen;
    if (!aboveKeyboard) return { state: "covered", rect, by: "keyboard" };
    let uncovered: Rect | null = aboveKeyboard;
    if (!inKeyboard)
      for (const cover of this.covers)
        if (intersect(uncovered, cover.rect) && this.liesOver(cover.node, node))
          uncovered = subtract(uncovered, cover.rect);
    const clear = substantial(uncovered, rect);
    const comfortable = clear !== null && (holds(clear, centre(rect)) || clear.height > this.screen.bounds.height / 4);

    if (node.visible === false) {
      // The phone calls a node hidden once its middle is out of sight, and scrolling mends that.
      if (comfortable || !this.reachable(node)) return { state: "hidden" };
      return { state: "covered", rect, by: aboveKeyboard === onScreen ? "bar" : "keyboard" };
    }
    return clear ? { state: "shown", rect, clear, comfortable } : { state: "covered", rect, by: "bar" };
  }

  viewport(scroller: UiNode | null): Rect | null {
    const { bounds } = this.screen;
    let clear = scroller ? intersect(scroller.rect, this.window(scroller)) : bounds;
    if (this.keyboard) clear = subtract(clear, this.keyboard);
    for (const { node, rect } of this.covers) {
      const spans = rect.width > bounds.width / 2;
      if (spans && (scroller ? !within(node, scroller) && inFront(node, scroller) : isBar(node)))
        clear = subtract(clear, rect);
    }
    return clear;
  }

  /** The part of the screen in which the node's scrollers let it be drawn. */
  private window(node: UiNode): Rect | null {
    let clip: Rect | null = this.screen.bounds;
    for (let scroller = scrollerOf(node); scroller; scroller = scrollerOf(scroller))
      clip = intersect(clip, scroller.rect);
    return clip;
  }

  /** Whether scrolling could bring it into sight. A screen left behind in a stack has a scroller too, but a hidden one. */
  private reachable(node: UiNode): boolean {
    let outer = scrollerOf(node);
    if (!outer) {
      const rect = trueRect(node);
      return rect !== null && rect.x >= 0 && right(rect) <= this.screen.bounds.width;
    }
    while (outer && !this.screen.isLive(outer)) outer = scrollerOf(outer);
    return outer !== null || (this.screen.popup !== null && this.window(node) !== null);
  }

  private liesOver(cover: UiNode, node: UiNode): boolean {
    if (within(node, cover) || within(cover, node)) return false;
    const { popup } = this.screen;
    if (popup && !within(cover, popup)) return false;
    const scroller = scrollerOf(node);
    if (isBar(cover)) return (scroller ?? closest(node, isCell)) ? inFront(cover, node) : cover.order > node.order;
    if (cover.order < node.order) return false;
    // Siblings in one list overlap by design, as a caption does its field.
    if (scroller) return !within(cover, scroller);
    const control = closest(node, isControl);
    const searches =
      cover.type === "SearchField" || this.screen.under(cover).some(({ type }) => type === "SearchField");
    if (!control || within(cover, control)) return searches && !control;
    return (
      searches || (isControl(cover) && nameOf(cover) !== nameOf(control) && area(cover.rect) * 2 > area(control.rect))
    );
  }
}

/** Later nodes are drawn over earlier ones, except that a bar comes before the content that slides under it. */
function inFront(cover: UiNode, node: UiNode): boolean {
  if (cover.order > node.order || cover.type === "StatusBar") return true;
  return isBar(cover) && cover.parent !== null && within(node, cover.parent);
}

/** The largest plain wrapper around a node that is no taller than `maxHeight`. */
function outermost(node: UiNode, maxHeight: number): UiNode {
  let holder = node;
  for (let next = node.parent; next?.type === "Other" && (next.rect?.height ?? 0) <= maxHeight; next = next.parent)
    if (next.rect) holder = next;
  return holder;
}

/** The children of a cell that is off screen report a made-up place, while the cell's own is right. */
function trueRect(node: UiNode): Rect | null {
  const cell = closest(node.parent, isCell)?.rect;
  const strays = cell && node.rect && (node.rect.y >= bottom(cell) || bottom(node.rect) <= cell.y);
  return strays ? cell : node.rect;
}

function substantial(part: Rect | null, whole: Rect): Rect | null {
  const enough = (side: "width" | "height"): boolean => (part?.[side] ?? 0) >= Math.min(SLIVER_POINTS, whole[side]);
  return enough("width") && enough("height") ? part : null;
}
