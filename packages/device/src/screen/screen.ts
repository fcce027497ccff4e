import type { Rect } from "@truetap/protocol";
import { Layers, type Placement } from "./layers";
import { inStatusBar, isFrame, isPopup, isScrollBar, nameOf } from "./roles";
import type { UiNode } from "./tree";

/** One read of the tree, and what can be seen in it. */
export class Screen {
  /** The alert or sheet in front. */
  readonly popup: UiNode | null;
  /** Whether the phone said which nodes are visible. Without that, geometry alone places them. */
  readonly hasVisibility: boolean;
  private readonly layers: Layers;
  private readonly placements = new Map<UiNode, Placement>();

  private constructor(
    readonly nodes: readonly UiNode[],
    readonly root: UiNode,
    readonly bounds: Rect,
  ) {
    this.hasVisibility = nodes.some((node) => node.visible !== null);
    this.popup = nodes.findLast((node) => isPopup(node) && this.isLive(node)) ?? null;
    this.layers = new Layers(this);
  }

  /** Null for a failed snapshot, which is well formed but has no app with a size at its root. */
  static of(nodes: readonly UiNode[]): Screen | null {
    const [root] = nodes;
    if (!root?.rect || root.type === "Any") return null;
    return new Screen(nodes, root, { x: 0, y: 0, width: root.rect.width, height: root.rect.height });
  }

  get appName(): string {
    return (this.root.label ?? this.root.id ?? "").trim();
  }

  /** The part of the screen that the keyboard takes. */
  get keyboard(): Rect | null {
    return this.layers.keyboard;
  }

  /** The title of the screen in front, where it has a navigation bar. */
  get title(): string | null {
    const bar = this.nodes.findLast((node) => node.type === "NavigationBar" && this.isLive(node));
    const text = bar && this.under(bar).find((node) => node.type === "StaticText" && node.parent?.type !== "Button");
    return text?.label ?? bar?.id ?? bar?.label ?? null;
  }

  under(node: UiNode): readonly UiNode[] {
    return this.nodes.slice(node.order + 1, node.end + 1);
  }

  /** Whether it, or something in it, is on screen and not marked hidden. Covers are not considered. */
  isLive(node: UiNode): boolean {
    const { width, height } = this.bounds;
    const { rect } = node;
    if (!rect || rect.y >= height || rect.x >= width || rect.y + rect.height <= 0 || rect.x + rect.width <= 0)
      return false;
    return node.visible !== false || this.under(node).some((inner) => inner.visible);
  }

  place(node: UiNode): Placement {
    let placement = this.placements.get(node);
    if (!placement) {
      placement = this.layers.place(node);
      this.placements.set(node, placement);
    }
    return placement;
  }

  shows(node: UiNode): boolean {
    return this.place(node).state === "shown";
  }

  /** The part of a scroller that no bar, keyboard or floating control covers. */
  viewport(scroller: UiNode | null): Rect | null {
    return this.layers.viewport(scroller);
  }

  /** The app's own nodes that carry a text, shown or not. */
  texts(): UiNode[] {
    return this.nodes.filter((node) => nameOf(node) && !isFrame(node) && !isScrollBar(node) && !inStatusBar(node));
  }
}
