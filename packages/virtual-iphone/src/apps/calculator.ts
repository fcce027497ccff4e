import type { Screen } from "../os/app";
import type { System } from "../os/system";
import { rect, whole } from "../ui/geometry";
import { box, DARK, ORANGE, WHITE } from "../ui/paint";
import { button, group, staticText, type View } from "../ui/view";

const KEYS = ["⌫", "AC", "%", "÷", "7", "8", "9", "×", "4", "5", "6", "−", "1", "2", "3", "+", "±", "0", ".", "="];
const LABELS: Record<string, string> = {
  "⌫": "Delete",
  AC: "All Clear",
  "%": "Percent",
  "÷": "Divide",
  "×": "Multiply",
  "−": "Subtract",
  "+": "Add",
  "±": "Change Sign",
  ".": "Point",
  "=": "Equals",
};
const OPERATIONS: Record<string, (a: number, b: number) => number> = {
  "÷": (a, b) => a / b,
  "×": (a, b) => a * b,
  "−": (a, b) => a - b,
  "+": (a, b) => a + b,
};

export function startCalculator(os: System): Screen {
  let total = 0;
  let operator = "";
  let entry = "";

  const press = (key: string): void => {
    if (/[\d.]/.test(key))
      entry = key === "." && entry.includes(".") ? entry : (entry || "0").concat(key).replace(/^0(?=\d)/, "");
    else if (key === "⌫") entry = entry.slice(0, -1);
    else if (key === "AC") [total, operator, entry] = [0, "", ""];
    else if (key === "%" || key === "±") entry = String(Number(entry || total) * (key === "%" ? 0.01 : -1));
    else {
      if (entry) total = Number((OPERATIONS[operator]?.(total, Number(entry)) ?? Number(entry)).toPrecision(9));
      [operator, entry] = [key === "=" ? "" : key, ""];
    }
  };

  const views = (): View[] => {
    const { width, height } = os.layout;
    const pitch = (width - 22) / 4;
    const top = height - 30 - 5 * pitch;
    // Calculator puts a left-to-right mark before its result.
    const shown = `\u200e${operator ? total + operator + entry : entry || total}`;
    const keys = KEYS.map((key, index): View => {
      const area = rect(16 + (index % 4) * pitch, top + Math.floor(index / 4) * pitch, pitch - 10, pitch - 10);
      const fill = index % 4 === 3 ? ORANGE : index < 3 ? "#5c5c5f" : "#2a2a2c";
      return {
        ...button(key, area, { colour: WHITE, fill, size: 32, weight: 400 }, () => press(key)),
        label: LABELS[key] ?? key,
      };
    });
    const result = staticText(shown, rect(20, top - 90, width - 40, 76), {
      size: 64,
      weight: 300,
      colour: WHITE,
      align: "end",
    });
    return [{ ...group(whole(os.layout), [result, ...keys]), paint: [box(whole(os.layout), DARK.page)] }];
  };

  return { title: "Calculator", theme: DARK, views };
}
