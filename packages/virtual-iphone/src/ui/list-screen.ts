import type { Screen } from "../os/app";
import type { System } from "../os/system";
import { type BarButton, LARGE_TITLE_HEIGHT, NAVIGATION_HEIGHT, navigationBar, navigationTop } from "./bars";
import type { Field } from "./field";
import { clamp, inset, overlaps, type Rect, rect, whole } from "./geometry";
import { KEYBOARD_HEIGHT } from "./keyboard";
import { box, LIGHT, type Paint, type Theme } from "./paint";
import type { Row } from "./rows";
import type { View } from "./view";

/** Rows on a rounded card, or `bare` ones straight on the page. */
export type Section = Row[] | { bare: Row[] };

export interface ListOptions {
  title: string;
  large?: boolean;
  theme?: Theme;
  left?: BarButton;
  right?: BarButton;
  sections(): Section[];
  /** What floats over the list's lower end. `floor` is the top of the keyboard, or the screen's bottom. */
  bottomBar?(floor: number): View;
}

interface Placed {
  row: Row;
  /** Before scrolling. */
  area: Rect;
}

const MARGIN = 16;
const SECTION_GAP = 26;
const BOTTOM_CLEARANCE = 100;

/** A navigation bar over a scrolling list: the shape of nearly every screen. */
export class ListScreen implements Screen {
  readonly title: string;
  readonly theme: Theme;
  readonly #os: System;
  readonly #options: ListOptions;
  #scroll = 0;
  #revealed: Field | null = null;

  constructor(os: System, options: ListOptions) {
    this.#os = os;
    this.#options = options;
    this.title = options.title;
    this.theme = options.theme ?? LIGHT;
  }

  views(back?: BarButton): View[] {
    const { layout, focus } = this.#os;
    const { title, large = false, left, right, bottomBar } = this.#options;
    const floor = layout.height - (focus ? KEYBOARD_HEIGHT : 0);
    const { rows, cards, bottom } = this.#place();
    const maxScroll = Math.max(0, bottom + BOTTOM_CLEARANCE - floor);
    this.#revealFocus(rows, floor);
    this.#scroll = clamp(this.#scroll, 0, maxScroll);

    const kept = inset(whole(layout), 0, -layout.rowHeight);
    const list: View = {
      type: layout.cells === "nested" ? "CollectionView" : "Table",
      rect: whole(layout),
      paint: [box(whole(layout), this.theme.page), ...cards.map((mark) => ({ ...mark, y: mark.y - this.#scroll }))],
      children: rows.flatMap(({ row, area }, index) => {
        const onScreen = { ...area, y: area.y - this.#scroll };
        if (layout.recyclesRows && !overlaps(onScreen, kept)) return [];
        return [{ key: `row ${index}`, ...row.view(onScreen, this.theme) }];
      }),
      onTap: () => {
        this.#os.focus = null;
      },
      onDrag: ({ from, to, coast }) => {
        this.#scroll = clamp(Math.round(this.#scroll + (from.y - to.y) * (1 + coast)), 0, maxScroll);
      },
    };
    const bar = navigationBar(layout, this.theme, { title, large: large && this.#scroll < 8, back, left, right });
    return bottomBar ? [bar, list, bottomBar(floor)] : [bar, list];
  }

  #place(): { rows: Placed[]; cards: Paint[]; bottom: number } {
    const { layout } = this.#os;
    const width = layout.width - 2 * MARGIN;
    const rows: Placed[] = [];
    const cards: Paint[] = [];
    let y = navigationTop(layout) + NAVIGATION_HEIGHT + (this.#options.large ? LARGE_TITLE_HEIGHT : 0) + 8;
    for (const section of this.#options.sections()) {
      const top = y;
      const rules: Paint[] = [];
      for (const row of "bare" in section ? section.bare : section) {
        const area = rect(MARGIN, y, width, Math.round(row.height ?? layout.rowHeight));
        if (y > top) rules.push(box(rect(2 * MARGIN, y, width - 2 * MARGIN, 1), this.theme.line));
        rows.push({ row, area });
        y += area.height;
      }
      if (y === top) continue;
      if (!("bare" in section)) cards.push(box(rect(MARGIN, top, width, y - top), this.theme.card, 24), ...rules);
      y += SECTION_GAP;
    }
    return { rows, cards, bottom: y - SECTION_GAP };
  }

  /** iOS lifts a field above the keyboard once, when it takes the focus. */
  #revealFocus(rows: Placed[], floor: number): void {
    const { focus } = this.#os;
    if (focus === this.#revealed) return;
    this.#revealed = focus;
    const area = rows.find(({ row }) => row.field === focus)?.area;
    if (area) this.#scroll = Math.max(this.#scroll, area.y + area.height + 8 - floor);
  }
}
