import { Refusal } from "../problem";
import type { Draft, Scope } from "../reading";
import type { Entry } from "../tree";
import { readText } from "../values";
import { type CommandReader, LOOKUP_SECONDS, readCommand } from "./command";
import { notVisible, readSelector, requireElement, SELECTOR_KEYS, targetOf } from "./selector";

const ANIMATION_SECONDS = 15;

function assertion(action: "expect" | "expect_gone"): CommandReader {
  return (entry, scope) => {
    const { fields, step } = readCommand(entry, scope, [...SELECTOR_KEYS, "waitToSettleTimeoutMs"], { short: "text" });
    const target = requireElement(targetOf(fields, scope), entry);
    return [step(action, { ...(action === "expect" ? target : notVisible(target)), timeout_seconds: LOOKUP_SECONDS })];
  };
}

function extendedWaitUntil(entry: Entry, scope: Scope): Draft[] {
  const { fields, seconds, step } = readCommand(entry, scope, ["visible", "notVisible", "timeout"]);
  const { visible, notVisible: hidden } = fields;
  const timeout_seconds = seconds("timeout") ?? LOOKUP_SECONDS;
  if (!visible && !hidden)
    throw new Refusal(
      entry.at,
      'extendedWaitUntil needs "visible" or "notVisible". Example: { visible: Done, timeout: 10000 }',
    );
  return [
    ...(visible ? [step("expect", { ...readSelector(visible, scope), timeout_seconds })] : []),
    ...(hidden ? [step("expect_gone", { ...notVisible(readSelector(hidden, scope)), timeout_seconds })] : []),
  ];
}

function waitForAnimationToEnd(entry: Entry, scope: Scope): Draft[] {
  const { seconds, step } = readCommand(entry, scope, ["timeout"]);
  return [step("settle", { timeout_seconds: seconds("timeout") ?? ANIMATION_SECONDS })];
}

function takeScreenshot(entry: Entry, scope: Scope): Draft[] {
  const { fields, step } = readCommand(entry, scope, ["path"], {
    short: "path",
    unsupported: { cropOn: "the timeline keeps whole screens. Remove it." },
  });
  return [step("screenshot", { name: fields.path && readText(fields.path, scope) })];
}

export const LOOK_COMMANDS = {
  assertVisible: assertion("expect"),
  assertNotVisible: assertion("expect_gone"),
  extendedWaitUntil,
  waitForAnimationToEnd,
  takeScreenshot,
};
