import type { SplitStep } from "./step";
import type { Condition, Position } from "./target";

const RELATIONS = ["below", "above", "left_of", "right_of", "inside", "contains"] as const;
const QUOTED_MAX_CHARACTERS = 200;

export function quote(text: string): string {
  return JSON.stringify(
    text.length > QUOTED_MAX_CHARACTERS ? `${text.slice(0, QUOTED_MAX_CHARACTERS).toWellFormed()}…` : text,
  );
}

function describePosition([x, y]: Position): string {
  return `(${x}, ${y})`;
}

/** A target or condition in a few words, such as `Button "Save" below "Title"`. */
export function describeTarget(target: Condition): string {
  const flag = (value: boolean | undefined, yes: string, no: string): string | false =>
    value !== undefined && (value ? yes : no);
  const words = [
    flag(target.enabled, "enabled", "disabled"),
    flag(target.checked, "checked", "unchecked"),
    flag(target.selected, "selected", "unselected"),
    target.type,
    target.text && quote(target.text),
    target.pattern && `/${target.pattern}/`,
    target.id && `id ${quote(target.id)}`,
    target.id_pattern && `id /${target.id_pattern}/`,
    target.point && describePosition(target.point),
    target.index !== undefined && `[${target.index}]`,
    target.value !== undefined && `with value ${quote(target.value)}`,
    ...RELATIONS.map((key) => target[key] && `${key.replace("_", " ")} ${describeTarget(target[key])}`),
    target.contains_all && `contains ${target.contains_all.map(describeTarget).join(" and ")}`,
    target.app && `app ${quote(target.app)}`,
    target.app_state?.replace("_", " "),
    target.screen_pattern && `screen text /${target.screen_pattern}/`,
    target.answer_contains && `answer containing ${quote(target.answer_contains)}`,
  ];
  return words.filter(Boolean).join(" ");
}

function describeArgs({ action, args }: SplitStep): string {
  switch (action) {
    case "open_app":
    case "terminate":
    case "clear_state":
      return quote(args.app);
    case "open_url":
      return quote(args.url);
    case "tap":
    case "double_tap":
    case "long_press":
    case "scroll_to":
    case "expect":
    case "expect_gone":
      return describeTarget(args);
    case "type":
      return `${args.secret ? "a secret" : quote(args.text)}${args.into ? ` into ${describeTarget(args.into)}` : ""}`;
    case "erase":
      return `${args.count ?? "all"}${args.into ? ` in ${describeTarget(args.into)}` : ""}`;
    case "press_key":
      return args.key;
    case "set_picker":
      return `${args.wheel === undefined ? "" : `wheel ${args.wheel} `}to ${quote(args.value)}`;
    case "set_switch":
      return `${describeTarget(args)} ${args.to}`;
    case "scroll":
      return args.direction;
    case "swipe":
      if (args.from && args.to) return `${describePosition(args.from)} to ${describePosition(args.to)}`;
      return `${args.direction}${args.on ? ` on ${describeTarget(args.on)}` : ""}`;
    case "alert":
      return quote(args.button);
    case "install_app":
      return quote(args.build);
    case "wait":
      return `${args.seconds} s`;
    case "screenshot":
      return args.name ? quote(args.name) : "";
    case "agent":
      return quote(args.instruction);
    case "repeat":
      return `${args.while ? "up to " : ""}${args.times} times`;
    default:
      return "";
  }
}

/** A step's title, such as `tap "Start"`. */
export function describeStep(step: SplitStep): string {
  return step.args.label ?? `${step.action} ${describeArgs(step)}`.trim();
}
