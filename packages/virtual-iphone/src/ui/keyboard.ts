import { ArrowBigUp, Delete } from "lucide";
import type { Field } from "./field";
import { inset, type Rect, rect, type Size, whole } from "./geometry";
import { BLACK, box, glyph, type Paint, text, WHITE } from "./paint";
import { LAYER, type View } from "./view";

export const KEYBOARD_HEIGHT = 291;
const KEY_HEIGHT = 54;
const LETTER_ROWS = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];

function key(label: string, area: Rect, face: Paint, onTap?: () => void): View {
  const paint = [box(inset(whole(area), 3, 6), WHITE, 8), face];
  return { type: "Key", rect: area, label, traits: "PlaysSound, KeyboardKey", accessible: true, paint, onTap };
}

export function keyboard(screen: Size, field: Field): View {
  const area = rect(0, screen.height - KEYBOARD_HEIGHT, screen.width, KEYBOARD_HEIGHT);
  const unit = (screen.width - 6) / 10;
  const slot = (row: number, column: number, span = 1): Rect =>
    rect(3 + column * unit, area.y + 7 + row * KEY_HEIGHT, span * unit, KEY_HEIGHT);
  const caption = (content: string, span: number, size: number): Paint =>
    text(content, (span * unit) / 2, KEY_HEIGHT / 2, { size, colour: BLACK, align: "middle" });
  const letters = LETTER_ROWS.flatMap((row, rowIndex) =>
    [...row].map((letter, column) =>
      key(letter, slot(rowIndex, column + (10 - row.length) / 2), caption(letter, 1, 23), () => field.press(letter)),
    ),
  );
  const keys: View[] = [
    ...letters,
    { ...key("shift", slot(2, 0, 1.3), glyph(ArrowBigUp, unit * 0.65, 27, 22, BLACK)), type: "Button" },
    key("delete", slot(2, 8.7, 1.3), glyph(Delete, unit * 0.65, 27, 22, BLACK), () => field.press("\b")),
    { ...key("numbers", slot(3, 0, 2.5), caption("123", 2.5, 16)), id: "more" },
    { ...key(" ", slot(3, 2.5, 5), caption("space", 5, 16), () => field.press(" ")), id: "space" },
    {
      ...key("return", slot(3, 7.5, 2.5), caption("return", 2.5, 16), () => field.press("\n")),
      type: "Button",
      id: "Return",
    },
  ];
  const panel: View = {
    type: "Other",
    rect: area,
    blocks: "sight",
    paint: [box(rect(0, 0, area.width, area.height + 30), "#d9dbe1", 26)],
    // As on a phone, the Keyboard element stops short of the panel's bottom edge.
    children: [{ type: "Keyboard", rect: { ...area, height: 233 }, children: keys }],
  };
  return { type: "Window", key: "keyboard", rect: whole(screen), layer: LAYER.keyboard, children: [panel] };
}
