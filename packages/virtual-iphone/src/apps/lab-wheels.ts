import type { Screen } from "../os/app";
import type { System } from "../os/system";
import { rect } from "../ui/geometry";
import { ListScreen } from "../ui/list-screen";
import { pickerRow, textRow } from "../ui/rows";
import { LAYER } from "../ui/view";
import { numbered, picker, Wheel, type WheelOptions } from "../ui/wheel";

const DAY_MS = 86_400_000;
const format = (options: Intl.DateTimeFormatOptions, times: number[]): string[] => {
  const formatter = new Intl.DateTimeFormat("en-US", { ...options, timeZone: "UTC" });
  return times.map((time) => formatter.format(time).replace(",", ""));
};
const series = (count: number, first: number, step: number): number[] =>
  Array.from({ length: count }, (_, index) => first + index * step);

function countries(): string[] {
  const names = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  const codes = numbered(26 * 26, (n) => String.fromCharCode(65 + Math.floor(n / 26), 65 + (n % 26)));
  const known = new Set(codes.flatMap((code) => names.of(code) ?? []));
  return [...known].sort(new Intl.Collator("en").compare).slice(0, 250);
}

const months = (): string[] => format({ month: "long" }, series(12, 14 * DAY_MS, 30 * DAY_MS));

/** The wheels on each of the Lab's wheel screens, by the screen's title. */
export const LAB_WHEELS = {
  Minutes: () => [{ name: "minutes", rows: numbered(60, (n) => `${n} min`), start: 5, loops: true }],
  "Day half": () => [{ name: "day half", rows: ["AM", "PM"], start: 1 }],
  Sizes: () => [
    { name: "size", rows: ["Tiny", "Small", "Medium tall", "Medium", "Large", "Extra large", "Huge"], start: 1 },
  ],
  Countries: () => [{ name: "country", rows: countries(), start: 80 }],
  Date: () => [
    { name: "month", rows: months(), start: 5, loops: true },
    { name: "day", rows: numbered(31, (n) => `${n + 1}`), start: 14, loops: true },
    { name: "year", rows: numbered(201, (n) => `${1900 + n}`), start: 129 },
  ],
  Days: () => {
    const rows = format(
      { weekday: "short", month: "short", day: "numeric" },
      series(365, Date.UTC(2026, 0, 1), DAY_MS),
    );
    return [{ name: "date", rows, start: rows.indexOf("Fri Oct 9") }];
  },
  Times: () => {
    const rows = format({ hour: "numeric", minute: "2-digit" }, series(48, 0, DAY_MS / 48));
    return [{ name: "time", rows: rows.map((row) => row.replace(" ", "\u202f")), start: 18 }];
  },
  Reminder: () => {
    const rows = ["5 minutes", "15 minutes", "1 hour", "2 hours", "1 day", "2 days", "1 week"];
    return [{ name: "reminder", rows: rows.map((row) => `${row} before`), start: 2 }];
  },
  "Low wheels": () => [
    { name: "low month", rows: months(), start: 5, loops: true },
    { name: "low day", rows: numbered(31, (n) => `${n + 1}`), start: 14 },
  ],
} satisfies Record<string, () => WheelOptions[]>;

/** How far below a low wheel's centre the screen ends, in rows: enough to tap the next one and no more. */
const LOW_WHEEL_ROWS = 1.2;

function wheelScreen(os: System, title: string, options: WheelOptions[]): Screen {
  const wheels = options.map((each) => new Wheel(os, each));
  if (title !== "Low wheels") return new ListScreen(os, { title, sections: () => [[pickerRow(os, wheels)]] });
  const { width, height, wheelHeight, wheelRowHeight } = os.layout;
  const area = rect(0, Math.round(height - wheelHeight / 2 - LOW_WHEEL_ROWS * wheelRowHeight), width, wheelHeight);
  const screen: Screen = new ListScreen(os, {
    title,
    sections: () => [],
    bottomBar: () => ({ ...picker(os, wheels, area, screen.theme), layer: LAYER.bar }),
  });
  return screen;
}

export function wheelsMenu(os: System): Screen {
  const rows = Object.entries(LAB_WHEELS).map(([title, options]) =>
    textRow(os, title, { onTap: () => os.push(wheelScreen(os, title, options())) }),
  );
  return new ListScreen(os, { title: "Wheels", sections: () => [rows] });
}
