import type { System } from "../os/system";
import { type Rect, rect } from "./geometry";
import { BLACK, BLUE, box, type Paint, text, textWidth } from "./paint";
import type { View } from "./view";

export interface FieldOptions {
  /** Its label, and its name in the record. */
  label: string;
  type?: "TextField" | "SecureTextField" | "SearchField" | "TextView";
  text?: string;
  placeholder?: string;
  /** Each # takes one digit. */
  mask?: string;
  onSubmit?(text: string): void;
}

const SIZE = 17;
const LINE_HEIGHT = 24;
const CARET_BLINK_MS = 500;

export class Field {
  readonly #os: System;
  readonly #options: FieldOptions;
  #text = "";

  constructor(os: System, options: FieldOptions) {
    this.#os = os;
    this.#options = options;
    this.text = options.text ?? "";
  }

  /** What the field holds, without its mask. */
  get text(): string {
    return this.#text;
  }

  set text(content: string) {
    this.#text = content;
    this.#os.history.fields[this.#options.label] = content;
  }

  press(key: string): void {
    const { faults } = this.#os;
    const { type, mask, onSubmit } = this.#options;
    if (key === "\b" || key === "\u007f") {
      if (!faults.has("backspace_ignored")) this.text = [...this.text].slice(0, -1).join("");
    } else if (key === "\n" && type !== "TextView") {
      this.#os.focus = null;
      onSubmit?.(this.text);
    } else if (mask) {
      if (/\d/.test(key) && this.text.length < mask.split("#").length - 1) this.text += key;
    } else {
      this.text = type === "SecureTextField" ? this.text + key : this.#corrected(this.text + key);
    }
  }

  view(area: Rect): View {
    const { label, type = "TextField", placeholder } = this.#options;
    const shown = this.#shown();
    return {
      type,
      rect: area,
      label,
      value: shown || placeholder,
      placeholder,
      accessible: true,
      field: this,
      paint: this.#paint(shown, area),
      onTap: () => {
        this.#os.focus = this;
      },
    };
  }

  #corrected(typed: string): string {
    const { faults } = this.#os;
    const cased = faults.has("auto_capitals") && typed.length === 1 ? typed.toUpperCase() : typed;
    if (!faults.has("smart_punctuation")) return cased;
    return cased
      .replace(/(?<=^|\s)"$/, "“")
      .replace(/(?<=^|\s)'$/, "‘")
      .replace(/"$/, "”")
      .replace(/'$/, "’")
      .replace(/--$/, "—");
  }

  #shown(): string {
    const { type, mask } = this.#options;
    if (type === "SecureTextField") return "•".repeat([...this.text].length);
    if (!mask) return this.text;
    const digits = [...this.text];
    return [...mask].map((slot) => (digits.length === 0 ? "" : slot === "#" ? digits.shift() : slot)).join("");
  }

  #paint(shown: string, area: Rect): Paint[] {
    const perLine = Math.floor(area.width / textWidth("n", SIZE));
    const multiline = this.#options.type === "TextView";
    const lines = multiline
      ? shown
          .split("\n")
          .flatMap((line) => line.match(new RegExp(`.{1,${perLine}}`, "gu")) ?? [""])
          .slice(-Math.floor(area.height / LINE_HEIGHT))
      : [[...shown].slice(-perLine).join("")];
    const top = multiline ? LINE_HEIGHT / 2 : area.height / 2;
    const marks = shown
      ? lines.map((line, index) => text(line, 0, top + index * LINE_HEIGHT, { size: SIZE, colour: BLACK }))
      : [text(this.#options.placeholder ?? "", 0, top, { size: SIZE, colour: "#b4b4b9" })];
    if (this.#os.focus === this && Math.floor(this.#os.clock.monotonic() / CARET_BLINK_MS) % 2 === 0) {
      const caret = rect(textWidth(lines.at(-1) ?? "", SIZE), top + (lines.length - 1) * LINE_HEIGHT - 11, 2, 22);
      marks.push(box(caret, BLUE, 1));
    }
    return marks;
  }
}
