import type { Field } from "./field";
import { type Point, type Rect, whole } from "./geometry";
import { box, type Paint, type TextStyle, text, truncate } from "./paint";
import type { Wheel } from "./wheel";

export interface Drag {
  from: Point;
  to: Point;
  /** How far the content coasts on after the finger lifts, as a share of the drag. */
  coast: number;
}

/** One element as it is at this instant: what the tree says of it, how it looks and what a touch does. */
export interface View {
  type: string;
  rect: Rect;
  id?: string;
  label?: string;
  value?: string;
  placeholder?: string;
  traits?: string;
  disabled?: boolean;
  accessible?: boolean;
  /** Given only where the tree disagrees with the geometry, as captured trees do. */
  visible?: boolean;
  children?: View[];
  /** Tells it from its siblings while they come and go. */
  key?: string;
  paint?: Paint[];
  /** Higher layers lie on top, whatever the tree's order. Children inherit it. */
  layer?: number;
  /** `touches`: no touch passes through. `sight`: what lies beneath is also reported as not visible. */
  blocks?: "touches" | "sight";
  field?: Field;
  wheel?: Wheel;
  onTap?(point: Point): void;
  onDoubleTap?(): void;
  onHold?(): void;
  onDrag?(drag: Drag): void;
}

export const LAYER = { bar: 1, keyboard: 2, dialog: 3, system: 4, statusBar: 5 } as const;

/** Every view from the bottom of the pile to the top. */
export function backToFront(root: View): View[] {
  const layers: View[][] = [];
  const visit = (view: View, inherited: number): void => {
    const layer = Math.max(view.layer ?? 0, inherited);
    layers[layer] ??= [];
    layers[layer].push(view);
    for (const child of view.children ?? []) visit(child, layer);
  };
  visit(root, 0);
  return layers.flat();
}

export function shifted(view: View, dx: number): View {
  const children = view.children?.map((child) => shifted(child, dx));
  return { ...view, rect: { ...view.rect, x: view.rect.x + dx }, children };
}

export function group(area: Rect, children: View[]): View {
  return { type: "Other", rect: area, children };
}

export function staticText(content: string, area: Rect, style: TextStyle): View {
  const x = { start: 0, middle: area.width / 2, end: area.width }[style.align ?? "start"];
  return {
    type: "StaticText",
    rect: area,
    label: content,
    traits: "StaticText",
    accessible: true,
    paint: [text(truncate(content, style.size, area.width), x, area.height / 2, style)],
  };
}

export interface ButtonLook {
  colour: string;
  fill?: string;
  size?: number;
  weight?: number;
}

export function button(label: string, area: Rect, look: ButtonLook, onTap?: () => void): View {
  const { colour, fill, size = 17, weight = 500 } = look;
  const caption = text(label, area.width / 2, area.height / 2, { size, colour, weight, align: "middle" });
  return {
    type: "Button",
    rect: area,
    label,
    traits: "Button",
    accessible: true,
    blocks: "touches",
    paint: fill ? [box(whole(area), fill, area.height / 2), caption] : [caption],
    onTap,
  };
}
