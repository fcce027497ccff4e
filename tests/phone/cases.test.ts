import { expect, it } from "vitest";
import { runCase } from "./cases";

it.each([1, 51, 101, 151])("keeps every promise in 50 random cases from seed %d", async (first) => {
  const broken = [];
  for (let seed = first; seed < first + 50; seed++) broken.push(...(await runCase(seed)).broken);
  expect(broken).toEqual([]);
});

it.each([
  [2977, "a lock during terminate"],
  [3043, "a short list beside a banner"],
  [6044, "a doubled key beside an emoji in a secure field"],
  [8626, "a system alert over a sheet"],
])("keeps every promise in case %d: %s", async (seed) => {
  expect((await runCase(seed)).broken).toEqual([]);
});
