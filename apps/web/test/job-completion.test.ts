import { expect, it } from "vitest";
import { suggestForJob } from "../lib/job-completion";

const labels = (before: string) => suggestForJob(before, true)?.options.map(({ label }) => label) ?? [];

it.each([
  ["name: A\nste", "steps", "tap"],
  ["phone: { io", "ios", "steps"],
  ["steps:\n  - se", "set_picker", "text"],
  ["steps:\n- home\n\n# then\n- ", "tap", "name"],
  ["steps:\n  - tap: { text: 'a } b', ex", "expect_gone", "wheel"],
  ["steps:\n  - tap: { expect: { ", "app", "offset"],
  ["steps:\n  - type:\n      into:\n        be", "below", "submit"],
  ["steps:\n  - repeat:\n      times: 2\n      steps:\n        - ", "tap", "times"],
  ["steps:\n  - scroll: d", "down", "text"],
  ["steps:\n  - set_switch: { text: Wi-Fi, to: ", "off", "text"],
])("after %j suggests %s and not %s", (before, offered, withheld) => {
  expect(labels(before)).toContain(offered);
  expect(labels(before)).not.toContain(withheld);
});

it.each(["steps:\n  - tap: Sta", "steps:\n  # - ta", "vars:\n  US", "steps:\n  - constructor: { a"])(
  "suggests nothing after %j",
  (before) => {
    expect(labels(before)).toEqual([]);
  },
);
