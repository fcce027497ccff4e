// A tap with no expect, on synthetic screens that change by themselves in many ways and at many rates.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { button, node, sketchedPhone, text } from "./sketch";

const OFFERS = ["Free delivery", "New in: autumn coats", "Members save more", "Gift cards"];
const nth = (list, count) => list[count % list.length];
const clockTime = (seconds) => `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;

/** `beat` counts periods of 1 to 5 s. */
const NOISES = {
  "a status bar": (ms) => [
    node("StatusBar", null, [0, 0, 390, 47], {
      children: [text(clockTime(581 + Math.floor(ms / 7000)), 30, 14), text(`${90 - Math.floor(ms / 7000)}%`, 320, 14)],
    }),
  ],
  "a clock in the app": (ms) => [text(clockTime(581 + Math.floor((ms + 52_000) / 60_000)), 30, 120)],
  "a countdown": (ms) => [text(`Ends in ${clockTime(600 - Math.floor(ms / 1000))}`, 40, 120)],
  "a bare countdown": (ms) => [text(`${108 - Math.floor(ms / 1000)}`, 40, 120)],
  "a stopwatch": (ms) => [text((ms / 1000).toFixed(2), 40, 120)],
  "a slow count": (_ms, beat) => [text(`${beat} people are looking`, 40, 120)],
  "a spinner": (ms) => [node("ActivityIndicator", "In progress", [180, 120, 30, 30], { ink: nth("amz", ms >> 7) })],
  "waiting dots": (ms) => [text(`Syncing${".".repeat((ms >> 9) % 4)}`, 40, 120)],
  "a banner": (_ms, beat) => [text(nth(OFFERS, beat), 40, 120)],
  "a banner in pixels alone": (_ms, beat) => [node("Other", null, [0, 100, 390, 160], { ink: nth(OFFERS, beat) })],
  "a video": (ms) => [node("Other", null, [0, 100, 390, 220], { ink: nth(OFFERS, ms >> 5) })],
  "a blinking notice": (_ms, beat) => (beat % 2 ? [text("Live", 40, 120)] : []),
  "a tall carousel": (_ms, beat) => [
    node("Image", `${nth(OFFERS, beat)} photo`, [0, 60, 390, 280]),
    text(nth(OFFERS, beat), 40, 345),
    text(`Until ${nth(["Friday", "May", "noon"], beat)}`, 40, 370),
    node("Button", `Shop ${nth(["now", "coats", "all"], beat)}`, [40, 395, 140, 36]),
  ],
  "a feed that grows": (_ms, beat) =>
    [0, 1, 2, 3, 4].map((row) =>
      text(`${nth(OFFERS, beat + 9 - row)} ${nth("xyz", beat + 9 - row)}`, 40, 110 + row * 44),
    ),
  "a title that rotates": (_ms, beat) => [
    node("NavigationBar", null, [0, 47, 390, 44], { children: [text(nth(OFFERS, beat), 100, 60)] }),
  ],
  "a banner, a countdown and a footer": (ms, beat) => [
    text(nth(OFFERS, beat), 40, 120),
    text(`Ends in ${clockTime(600 - Math.floor(ms / 1000))}`, 40, 160),
    text(nth(OFFERS, beat + 1), 40, 790),
  ],
};

const EFFECTS = {
  "a counter": (done, onTap) => [text(`Count: ${Number(done)}`, 40, 480), button("Go", 560, onTap)],
  "a bare digit": (done, onTap) => [text(`${Number(done)}`, 190, 480), button("Go", 560, onTap)],
  "a message": (done, onTap) => [...(done ? [text("Saved", 40, 640)] : []), button("Go", 560, onTap)],
  "its own label": (done, onTap) => [button(done ? "Stop" : "Go", 560, onTap)],
  "a row that goes": (done, onTap) => [...(done ? [] : [text("Draft", 40, 640)]), button("Go", 560, onTap)],
};

const timing = fc.record({
  periodMs: fc.integer({ min: 1000, max: 5000 }),
  startMs: fc.nat(10_000),
  readMs: fc.constantFrom(5, 180, 600),
  tapMs: fc.constantFrom(10, 500),
});

async function tapOn(noise, effect, works, { periodMs, startMs, ...costs }) {
  let done = false;
  const onTap = () => {
    done = works;
  };
  const screen = (ms) => [...noise(Math.floor(ms), Math.floor(ms / periodMs)), ...effect(done, onTap)];
  const { clock, run, taps } = sketchedPhone(screen, costs);
  await clock.sleep(startMs);
  const { last } = await run([{ tap: "Go" }]);
  expect(taps).toEqual(["Go"]);
  return last;
}

const numRuns = Number(process.env.TRUETAP_NOISE_RUNS ?? 3);

describe.each(Object.entries(NOISES))("beside %s", (name, noise) => {
  const cases = fc.sample(fc.tuple(timing, fc.constantFrom(...Object.keys(EFFECTS))), {
    seed: name.length,
    numRuns,
    unbiased: true,
  });

  it("a dead button is never verified", async () => {
    for (const [times, effect] of cases) {
      const { verdict, witness } = await tapOn(noise, EFFECTS[effect], false, times);
      expect.soft(verdict, JSON.stringify([times, witness])).toMatch(/^(diverged|unknown)$/);
    }
  });

  it("one small effect is verified", async () => {
    for (const [times, effect] of cases) {
      const { verdict, witness } = await tapOn(noise, EFFECTS[effect], true, times);
      expect.soft(verdict, JSON.stringify([times, effect, witness])).toBe("verified");
    }
  });
});

it.each(["a status bar", "a clock in the app"])(
  "%s that turns just after a dead tap verifies nothing",
  async (name) => {
    const noise = (ms) => NOISES[name](ms < 2200 ? 0 : 9000);
    const times = { periodMs: 1000, startMs: 0, readMs: 5, tapMs: 10 };
    expect((await tapOn(noise, EFFECTS["a counter"], false, times)).verdict).toBe("diverged");
  },
);
