import { expect, it } from "vitest";
import { formatDuration, formatRelative } from "../src/format";

it.each([
  [420, "420 ms"],
  [999.7, "1.0 s"],
  [9120, "9.1 s"],
  [59_800, "1 min 0 s"],
  [3_599_900, "1 h 0 min"],
])("carries rounding into the next unit: %d ms is %s", (ms, words) => {
  expect(formatDuration(ms)).toBe(words);
});

it("tells the past from the future, and forgives a clock that is slightly ahead", () => {
  const now = Date.UTC(2026, 0, 1);
  expect(formatRelative(now - 40_000, now)).toBe("40 s ago");
  expect(formatRelative(now + 3000, now)).toBe("just now");
  expect(formatRelative(new Date(now + 3 * 86_400_000).toISOString(), now)).toBe("in 3 d");
});
