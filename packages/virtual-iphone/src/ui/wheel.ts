import type { System } from "../os/system";
import { centre, clamp, type Rect, rect } from "./geometry";
import { box, GREY, type Paint, type Theme, text } from "./paint";
import type { View } from "./view";

export interface WheelOptions {
  /** Its name in the record. The tree gives a wheel none. */
  name: string;
  rows: readonly string[];
  start?: number;
  loops?: boolean;
  /** What is drawn for a row, where that is less than its value. */
  caption?(row: string): string;
}

export class Wheel {
  readonly #os: System;
  readonly #options: WheelOptions;
  #index: number;

  constructor(os: System, options: WheelOptions) {
    this.#os = os;
    this.#options = options;
    this.#index = options.start ?? 0;
    os.history.wheels[options.name] = this.value;
  }

  get index(): number {
    return this.#index;
  }

  get value(): string {
    return this.#row(0) ?? "";
  }

  /** XCTest's own adjustment, which takes a row's whole value or its caption and reports no failure. */
  adjustTo(value: string): void {
    const { faults } = this.#os;
    const { rows, caption } = this.#options;
    const wanted = rows.findIndex((row) => row === value || caption?.(row) === value);
    if (wanted < 0 || faults.has("wheel_value_ignored")) return;
    const distance = wanted - this.#index;
    this.#turn(faults.has("wheel_value_one_row") ? Math.sign(distance) : distance);
  }

  view(area: Rect, theme: Theme): View {
    const { wheelRowHeight } = this.#os.layout;
    return {
      type: "PickerWheel",
      rect: area,
      value: this.value,
      traits: "Adjustable",
      accessible: true,
      wheel: this,
      paint: this.#paint(area, theme),
      onTap: ({ y }) => this.#spin(this.#rowsAt(y - centre(area).y, area.height / 2)),
      onDrag: ({ from, to, coast }) => this.#spin(Math.round(((from.y - to.y) * (1 + 3 * coast)) / wheelRowHeight)),
    };
  }

  #row(offset: number): string | undefined {
    const { rows, loops } = this.#options;
    return loops ? rows.at((this.#index + offset) % rows.length) : rows[this.#index + offset];
  }

  #rowsAt(dy: number, radius: number): number {
    const { curvedWheels, wheelRowHeight } = this.#os.layout;
    const along = curvedWheels ? radius * Math.asin(clamp(dy / radius, -1, 1)) : dy;
    return Math.sign(along) * Math.round(Math.abs(along) / wheelRowHeight);
  }

  #spin(rows: number): void {
    this.#os.after(this.#os.latency.wheelSpin, () => this.#turn(rows));
  }

  #turn(by: number): void {
    if (this.#os.faults.has("wheel_stuck")) return;
    const { name, rows, loops } = this.#options;
    const target = this.#index + by;
    this.#index = loops ? ((target % rows.length) + rows.length) % rows.length : clamp(target, 0, rows.length - 1);
    this.#os.history.wheels[name] = this.value;
  }

  #paint(area: Rect, theme: Theme): Paint[] {
    const { curvedWheels, wheelRowHeight } = this.#os.layout;
    const radius = area.height / 2;
    const reach = Math.floor((curvedWheels ? radius * 1.05 : radius - 10) / wheelRowHeight);
    const marks: Paint[] = [];
    for (let offset = -reach; offset <= reach; offset++) {
      const row = this.#row(offset);
      if (row === undefined) continue;
      const angle = (offset * wheelRowHeight) / radius;
      marks.push(
        text(
          this.#options.caption?.(row) ?? row,
          area.width / 2,
          radius * (1 + (curvedWheels ? Math.sin(angle) : angle)),
          {
            size: Math.min(22, wheelRowHeight - 4) * (0.6 + 0.4 * Math.cos(angle)),
            colour: offset === 0 ? theme.ink : GREY,
            opacity: 1 - Math.abs(offset) / (reach + 1.5),
            align: "middle",
          },
        ),
      );
    }
    return marks;
  }
}

/** Wheels side by side, under one selection band. */
export function picker(os: System, wheels: Wheel[], area: Rect, theme: Theme): View {
  const width = area.width / wheels.length;
  const { wheelRowHeight } = os.layout;
  return {
    type: "Picker",
    rect: area,
    paint: [box(rect(8, (area.height - wheelRowHeight) / 2, area.width - 16, wheelRowHeight), theme.line, 12, 0.7)],
    children: wheels.map((wheel, index) => wheel.view(rect(area.x + index * width, area.y, width, area.height), theme)),
  };
}

export function numbered(count: number, name: (index: number) => string): string[] {
  return Array.from({ length: count }, (_, index) => name(index));
}
