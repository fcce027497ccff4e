import type { IconNode } from "lucide";
import type { Point, Rect } from "./geometry";

export interface TextStyle {
  size: number;
  colour: string;
  weight?: number;
  align?: "start" | "middle" | "end";
  opacity?: number;
}

/** One mark on the screen. In a view, its position counts from the view's top left. */
export type Paint =
  | ({ kind: "box"; colour: string; radius: number; opacity: number } & Rect)
  | ({ kind: "text"; text: string } & Point & TextStyle)
  | ({ kind: "glyph"; glyph: IconNode; size: number; colour: string } & Point);

export const BLUE = "#007aff";
export const GREEN = "#34c759";
export const RED = "#ff3b30";
export const ORANGE = "#ff9500";
export const INDIGO = "#5856d6";
export const GREY = "#8e8e93";
export const WHITE = "#ffffff";
export const BLACK = "#000000";

export interface Theme {
  page: string;
  card: string;
  ink: string;
  line: string;
  accent: string;
}

export const LIGHT: Theme = { page: "#f2f2f7", card: WHITE, ink: BLACK, line: "#e3e3e8", accent: BLUE };
export const DARK: Theme = { page: BLACK, card: "#1c1c1e", ink: WHITE, line: "#333336", accent: ORANGE };

export function box(area: Rect, colour: string, radius = 0, opacity = 1): Paint {
  return { kind: "box", ...area, colour, radius, opacity };
}

/** `y` is the middle of the line. */
export function text(content: string, x: number, y: number, style: TextStyle): Paint {
  return { kind: "text", text: content, x, y, ...style };
}

/** Centred on (`x`, `y`). */
export function glyph(icon: IconNode, x: number, y: number, size: number, colour: string): Paint {
  return { kind: "glyph", glyph: icon, x, y, size, colour };
}

/** An average letter's width, as a share of the font size. No font is measured, so layouts agree on every machine. */
export const LETTER_WIDTH = 0.54;

export function textWidth(content: string, size: number): number {
  return Math.ceil(content.length * size * LETTER_WIDTH);
}

export function truncate(content: string, size: number, width: number): string {
  const fits = Math.max(2, Math.round(width / (size * LETTER_WIDTH)));
  return content.length <= fits ? content : `${content.slice(0, fits - 1)}…`;
}
