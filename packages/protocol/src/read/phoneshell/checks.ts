import type { Condition } from "../../job";
import { Refusal } from "../problem";
import type { Draft, Scope } from "../reading";
import { type Entry, findEntry, type Node } from "../tree";
import { checkPattern, type Fields, readChoice, readFields, readFlag, readItem, readName, readText } from "../values";

const KINDS = [
  "foreground_app",
  "element_exists",
  "text_on_screen",
  "element_exists_anywhere",
  "regex_on_screen",
  "answer_contains",
  "element_value",
  "switch_on",
  "switch_off",
  "app_state",
] as const;
type Kind = (typeof KINDS)[number];

const UNSUPPORTED = {
  screen_matches: "it compares phoneshell's own fingerprint of a screen. Use element_exists.",
  ocr_contains: "Truetap reads the accessibility tree, not pixels. Use text_on_screen.",
};
const APP_STATES = ["foreground", "background", "not running", "not_running"] as const;
const KEYS = ["kind", "check", "text", "value", "app", "negate", "note"] as const;
type CheckFields = Fields<(typeof KEYS)[number]>;

/** `{ kind: KIND, text: TEXT }`, or `{ KIND: TEXT }`. */
function readParts(node: Node, scope: Scope): { kind: Entry; fields: CheckFields } {
  const named = findEntry(node, "kind") ?? findEntry(node, "check");
  if (named) {
    const fields = readFields({ key: "a check", at: node.at, value: node }, scope, KEYS);
    return { kind: { ...named, key: readText(named, scope), at: named.value.at }, fields };
  }
  if (node.kind === "map" && node.entries.length > 1)
    throw new Refusal(node.at, 'a check needs "kind". Example: { kind: element_exists, text: About }');
  const item = readItem(node, "element_exists: About");
  return { kind: item, fields: { text: item } };
}

function conditionOf(kind: Kind, entry: Entry, fields: CheckFields, scope: Scope): Condition {
  const needed = (given: Entry | undefined, key = "text"): string => {
    if (!given) throw new Refusal(entry.at, `${kind} needs "${key}". Add it.`);
    return readText(given, scope);
  };
  const element = (): Condition => ({ text: needed(fields.text), match: "substring" });
  switch (kind) {
    case "foreground_app":
      return { app: needed(fields.text ?? fields.app) };
    case "element_exists":
    case "text_on_screen":
    case "element_exists_anywhere":
      return element();
    case "regex_on_screen":
      return { screen_pattern: checkPattern(needed(fields.text), fields.text?.value.at ?? entry.at) };
    case "answer_contains":
      return { answer_contains: needed(fields.text).trim() };
    case "element_value":
      return { ...element(), value: needed(fields.value, "value") };
    case "switch_on":
    case "switch_off":
      return { ...element(), value: kind === "switch_on" ? "on" : "off" };
    case "app_state": {
      const state = fields.value ? readChoice(fields.value, scope, APP_STATES) : "foreground";
      return {
        app: needed(fields.app ?? fields.text, "app"),
        app_state: state === "not running" ? "not_running" : state,
      };
    }
  }
}

export function readCheck(node: Node, scope: Scope): Draft[] {
  const { kind: entry, fields } = readParts(node, scope);
  const kind = readName("check", entry, KINDS, UNSUPPORTED);
  const condition = conditionOf(kind, entry, fields, scope);
  const negate = fields.negate && readFlag(fields.negate, scope);
  if (kind !== "element_exists_anywhere")
    return [scope.reading.step(negate ? "expect_gone" : "expect", condition, entry.at)];
  if (!negate) return [scope.reading.step("scroll_to", condition, entry.at)];
  throw new Refusal(
    entry.at,
    "element_exists_anywhere with negate is not supported: scrolling cannot prove absence. Use element_exists.",
  );
}
