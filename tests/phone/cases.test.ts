import { expect, it } from "vitest";
import { runCase } from "./cases";

it.each([1, 51, 101, 151])("keeps every promise in 50 random cases from seed %d", async (first) => {
  const broken = [];
  for (let seed = first; seed < first + 50; seed++) broken.push(...(await runCase(seed)).broken);
  expect(broken).toEqual([]);
});
