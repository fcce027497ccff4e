import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { TONES } from "../src/tone";

const css = readFileSync(new URL("../src/tokens.css", import.meta.url), "utf8");
const tokens = new Map(
  [...css.matchAll(/--color-([\w-]+): light-dark\((#\w{6}), (#\w{6})\)/g)].map(([, name, ...pair]) => [name, pair]),
);

function luminance(name: string, theme: number) {
  const hex = tokens.get(name)?.[theme] ?? expect.fail(`tokens.css has no colour "${name}"`);
  return [0.2126, 0.7152, 0.0722].reduce((sum, weight, channel) => {
    const value = Number.parseInt(hex.slice(1 + 2 * channel, 3 + 2 * channel), 16) / 255;
    return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  }, 0);
}

const tones = Object.keys(TONES);
const grounds = ["canvas", "surface", "subtle", ...tones.map((tone) => `${tone}-soft`)];

describe.each(["light", "dark"].map((name, theme) => ({ name, theme })))("the $name theme", ({ theme }) => {
  it.each(["ink", "muted", ...tones])("sets %s text at 4.5:1 or better on every ground", (text) => {
    for (const ground of grounds) {
      const pair = [luminance(text, theme) + 0.05, luminance(ground, theme) + 0.05];
      expect(Math.max(...pair) / Math.min(...pair), `on ${ground}`).toBeGreaterThanOrEqual(4.5);
    }
  });
});
