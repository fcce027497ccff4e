import { describe, expect, it } from "vitest";
import { stoppingStep, type Verdict } from "../src";

/** Each is an action, its verdict and the number of the step that holds it. */
function stoppedAt(...steps: [string, Verdict, number?][]) {
  return stoppingStep(
    steps.map(([action, verdict, parent = null], at) => ({ number: at + 1, action, verdict, parent })),
  )?.number;
}

describe("the step that stopped a run", () => {
  it("is the innermost of nested ones", () => {
    expect(
      stoppedAt(["group", "diverged"], ["home", "verified", 1], ["repeat", "diverged", 1], ["tap", "diverged", 3]),
    ).toBe(4);
  });

  it("is not one that a model got past", () => {
    expect(stoppedAt(["agent", "verified"], ["tap", "diverged", 1], ["expect", "failed"])).toBe(3);
    expect(stoppedAt(["agent", "failed"], ["tap", "diverged", 1])).toBe(1);
  });

  it("is not one in an optional group that was skipped for it", () => {
    expect(stoppedAt(["group", "skipped"], ["tap", "failed", 1])).toBeUndefined();
  });
});
