import { ChevronRight, type IconNode } from "lucide";
import type { System } from "../os/system";
import type { Field } from "./field";
import { centre, inset, type Rect, rect } from "./geometry";
import { box, GREEN, GREY, glyph, type TextStyle, type Theme, text, textWidth, WHITE } from "./paint";
import { button, group, staticText, type View } from "./view";
import { picker, type Wheel } from "./wheel";

export interface Row {
  /** The layout's row height when left out. */
  height?: number;
  /** The text field that it holds, which the list keeps above the keyboard. */
  field?: Field;
  view(area: Rect, theme: Theme): View;
}

export interface Badge {
  glyph: IconNode;
  colour: string;
}

export interface RowOptions {
  id?: string;
  badge?: Badge;
  detail?: string;
  onTap?(): void;
}

function line(area: Rect, x: number, width: number): Rect {
  return rect(x, centre(area).y - 11, width, 22);
}

function leading(label: string, area: Rect, theme: Theme, badge?: Badge): View[] {
  const indent = badge ? 58 : 16;
  const width = Math.min(textWidth(label, 17), area.width - indent - 16);
  const caption = staticText(label, line(area, area.x + indent, width), { size: 17, colour: theme.ink });
  if (!badge) return [{ ...caption, accessible: false }];
  const paint = [box(rect(0, 0, 30, 30), badge.colour, 8), glyph(badge.glyph, 15, 15, 19, WHITE)];
  return [
    { type: "Image", rect: rect(area.x + 14, centre(area).y - 15, 30, 30), traits: "Image", paint },
    { ...caption, accessible: false },
  ];
}

/** A label with an optional value. With `onTap` it has a chevron and leads somewhere. */
export function textRow(os: System, label: string, { id, badge, detail, onTap }: RowOptions = {}): Row {
  return {
    view: (area, theme) => {
      const right = area.x + area.width - (onTap ? 36 : 16);
      const children = leading(label, area, theme, badge);
      if (detail) {
        const width = textWidth(detail, 17);
        children.push(staticText(detail, line(area, right - width, width), { size: 17, colour: GREY, align: "end" }));
      }
      if (onTap) {
        const paint = [glyph(ChevronRight, 4, 11, 18, "#b8b8bd")];
        children.push({
          type: "Image",
          id: "chevron.forward",
          rect: line(area, right + 12, 8),
          traits: "Image",
          paint,
        });
      }
      const control = { id, label, rect: area, accessible: true, children, onTap };
      if (os.layout.cells === "labelled" || !onTap) return { ...control, type: "Cell", key: label, value: detail };
      const inner = { ...control, type: "Button", traits: "StaticText, Button" };
      return { type: "Cell", key: label, rect: area, children: [group(area, [group(area, [inner])])] };
    },
  };
}

/** Only the small switch at the right reacts. Its state lives in the record, so it outlasts the app. */
export function switchRow(os: System, label: string, initial: boolean, badge?: Badge): Row {
  const { switches } = os.history;
  switches[label] ??= initial;
  return {
    view: (area, theme) => {
      const on = switches[label];
      const value = on ? "1" : "0";
      const traits = "ToggleButton, Button";
      const toggle: View = {
        type: "Switch",
        rect: rect(area.x + area.width - 79, centre(area).y - 14, 63, 28),
        value,
        traits,
        paint: [box(rect(0, 0, 63, 28), on ? GREEN : "#c9c9ce", 14), box(rect(on ? 24 : 2, 2, 37, 24), WHITE, 12)],
        onTap: () => {
          switches[label] = !switches[label];
        },
      };
      const caption = leading(label, area, theme, badge);
      const cell = { type: "Cell", key: label, rect: area };
      if (os.layout.cells === "labelled") {
        return { ...cell, label, value, children: [...caption, { ...toggle, label, accessible: true }] };
      }
      const wide = inset(area, 14, area.height / 2 - 15);
      const children = [...caption, toggle];
      return { ...cell, children: [{ type: "Switch", rect: wide, label, value, traits, accessible: true, children }] };
    },
  };
}

export function fieldRow(field: Field, height?: number): Row {
  return { height, field, view: (area) => ({ type: "Cell", rect: area, children: [field.view(inset(area, 16, 8))] }) };
}

/** With no `onTap` it looks the same and does nothing. */
export function buttonRow(label: string, onTap?: () => void): Row {
  return {
    height: 62,
    view: (area, theme) => button(label, inset(area, 0, 6), { colour: WHITE, fill: theme.accent, weight: 600 }, onTap),
  };
}

export function labelRow(content: string, style: Partial<TextStyle> = {}): Row {
  const size = style.size ?? 17;
  return {
    height: size * 1.2 + 20,
    view: (area, theme) =>
      staticText(content, inset(area, 4, 10), { colour: theme.ink, align: "middle", ...style, size }),
  };
}

export function pickerRow(os: System, wheels: Wheel[]): Row {
  return { height: os.layout.wheelHeight, view: (area, theme) => picker(os, wheels, area, theme) };
}

/** The account card at the top of Settings. */
export function profileRow(name: string, detail: string, badge: Badge): Row {
  return {
    height: 84,
    view: (area, theme) => ({
      type: "Cell",
      rect: area,
      label: `${name}, ${detail}`,
      accessible: true,
      paint: [
        box(rect(14, 13, 58, 58), badge.colour, 29),
        glyph(badge.glyph, 43, 42, 32, WHITE),
        text(name, 86, 31, { size: 20, weight: 600, colour: theme.ink }),
        text(detail, 86, 55, { size: 14, colour: GREY }),
      ],
    }),
  };
}
