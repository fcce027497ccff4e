import { AlarmClock, CircleGauge, Globe, Plus, Timer } from "lucide";
import type { Screen } from "../os/app";
import type { System } from "../os/system";
import { tabBar } from "../ui/bars";
import { rect } from "../ui/geometry";
import { type ListOptions, ListScreen, type Section } from "../ui/list-screen";
import { DARK, GREEN, GREY, ORANGE, RED } from "../ui/paint";
import { labelRow, pickerRow, type Row, switchRow, textRow } from "../ui/rows";
import { button, group } from "../ui/view";
import { numbered, Wheel } from "../ui/wheel";

type Tab = Pick<ListOptions, "sections" | "right">;
type RoundButton = [label: string, colour: string, onTap?: () => void];

const BIG = { size: 76, weight: 200 };
const DIM_FILLS: Record<string, string> = { [GREEN]: "#0b2a12", [ORANGE]: "#33200a", [RED]: "#330e0b" };

const twoDigits = (value: number): string => String(value).padStart(2, "0");
const digitsOf = (row: string): string => row.replace(/\D/g, "");

export function formatDuration(seconds: number): string {
  const rest = `${twoDigits(Math.floor(seconds / 60) % 60)}:${twoDigits(seconds % 60)}`;
  return seconds >= 3600 ? `${Math.floor(seconds / 3600)}:${rest}` : rest;
}

/** Time that passes only while it runs. */
class Stopwatch {
  readonly #os: System;
  #banked = 0;
  #since: number | null = null;

  constructor(os: System) {
    this.#os = os;
  }

  get running(): boolean {
    return this.#since !== null;
  }

  get seconds(): number {
    return Math.floor(this.#elapsed() / 1000);
  }

  toggle = (): void => {
    this.#banked = this.#elapsed();
    this.#since = this.running ? null : this.#os.clock.monotonic();
  };

  reset = (): void => {
    this.#banked = 0;
    this.#since = null;
  };

  #elapsed(): number {
    return this.#banked + (this.#since === null ? 0 : this.#os.clock.monotonic() - this.#since);
  }
}

function roundButtons(...pair: [RoundButton, RoundButton]): Row {
  return {
    height: 84,
    view: (area) =>
      group(
        area,
        pair.map(([label, colour, onTap], side) => {
          const circle = rect(area.x + side * (area.width - 84), area.y, 84, 84);
          return {
            ...button(label, circle, { colour, fill: DIM_FILLS[colour] ?? DARK.card }, onTap),
            disabled: !onTap,
          };
        }),
      ),
  };
}

function timersTab(os: System): Tab {
  const wheels = [
    new Wheel(os, { name: "timer hours", rows: numbered(24, (n) => `${n} ${n === 1 ? "hour" : "hours"}`) }),
    new Wheel(os, { name: "timer minutes", rows: numbered(60, (n) => `${n} min`), start: 5 }),
    new Wheel(os, { name: "timer seconds", rows: numbered(60, (n) => `${n} sec`) }),
  ];
  const watch = new Stopwatch(os);
  let length = 0;
  const chosen = (): number => wheels.reduce((seconds, wheel) => seconds * 60 + wheel.index, 0);
  const start = (): void => {
    if (os.faults.has("dead_button")) return;
    length = chosen();
    os.history.timers.push(length);
    watch.reset();
    watch.toggle();
  };
  const cancel = (): void => {
    length = 0;
  };
  const sections = (): Section[] => {
    const remaining = length - watch.seconds;
    const rows =
      remaining > 0
        ? [
            labelRow(formatDuration(remaining), BIG),
            roundButtons(
              ["Cancel", DARK.ink, cancel],
              watch.running ? ["Pause", ORANGE, watch.toggle] : ["Resume", GREEN, watch.toggle],
            ),
          ]
        : [pickerRow(os, wheels), roundButtons(["Cancel", GREY], ["Start", GREEN, chosen() > 0 ? start : undefined])];
    return [{ bare: rows }, [textRow(os, "When Timer Ends", { detail: "Radial" })]];
  };
  return { sections };
}

function addAlarm(os: System): Screen {
  const hour = new Wheel(os, {
    name: "alarm hour",
    rows: numbered(12, (n) => `${n + 1} o’clock`),
    start: 8,
    loops: true,
    caption: digitsOf,
  });
  const minute = new Wheel(os, {
    name: "alarm minute",
    rows: numbered(60, (n) => `${twoDigits(n)} minutes`),
    loops: true,
    caption: digitsOf,
  });
  const half = new Wheel(os, { name: "alarm half", rows: ["AM", "PM"] });
  const save = (): void => {
    os.history.alarms.push(`${twoDigits(((hour.index + 1) % 12) + 12 * half.index)}:${twoDigits(minute.index)}`);
    os.pop();
  };
  return new ListScreen(os, {
    title: "Add Alarm",
    theme: DARK,
    left: { label: "Cancel", onTap: () => os.pop() },
    right: { label: "Save", onTap: save },
    sections: () => [
      { bare: [pickerRow(os, [hour, minute, half])] },
      [
        textRow(os, "Repeat", { detail: "Never" }),
        textRow(os, "Sound", { detail: "Radial" }),
        switchRow(os, "Snooze", true),
      ],
    ],
  });
}

function alarmsTab(os: System): Tab {
  const row = (time: string): Row => {
    const hour = Number(time.slice(0, 2));
    // iOS puts a narrow no-break space before the day half.
    return switchRow(os, `${hour % 12 || 12}${time.slice(2)}\u202f${hour < 12 ? "AM" : "PM"}`, true);
  };
  const { alarms } = os.history;
  return {
    right: { label: "Add", glyph: Plus, onTap: () => os.push(addAlarm(os)) },
    sections: () => [alarms.length > 0 ? alarms.map(row) : { bare: [labelRow("No Alarms", { colour: GREY })] }],
  };
}

function stopwatchTab(os: System): Tab {
  const watch = new Stopwatch(os);
  const buttons = (): Row =>
    roundButtons(
      ["Reset", DARK.ink, watch.reset],
      watch.running ? ["Stop", RED, watch.toggle] : ["Start", GREEN, watch.toggle],
    );
  return { sections: () => [{ bare: [labelRow(formatDuration(watch.seconds), BIG), buttons()] }] };
}

function worldTab(os: System): Tab {
  const cities = Object.entries({ Cupertino: -7, "New York": -4, London: 1, Tokyo: 9 });
  const timeAt = (hours: number): string => new Date(os.clock.now() + hours * 3_600_000).toISOString().slice(11, 16);
  return { sections: () => [cities.map(([city, offset]) => textRow(os, city, { detail: timeAt(offset) }))] };
}

export function startClock(os: System): Screen {
  const tabs = [
    { label: "World Clock", glyph: Globe, tab: worldTab(os) },
    { label: "Alarms", glyph: AlarmClock, tab: alarmsTab(os) },
    { label: "Stopwatch", glyph: CircleGauge, tab: stopwatchTab(os) },
    { label: "Timers", glyph: Timer, tab: timersTab(os) },
  ];
  let selected = "World Clock";
  const buttons = tabs.map(({ label, glyph }) => ({
    label,
    glyph,
    onTap: () => {
      selected = label;
    },
  }));
  const bottomBar: ListOptions["bottomBar"] = () => tabBar(os.layout, DARK, buttons, selected);
  const screens = tabs.map(
    ({ label, tab }) => new ListScreen(os, { ...tab, title: label, large: true, theme: DARK, bottomBar }),
  );
  return {
    get title() {
      return selected;
    },
    theme: DARK,
    views: () => screens.find(({ title }) => title === selected)?.views() ?? [],
  };
}
