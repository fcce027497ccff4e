// Synthetic screens on which something looks like a witness and is none, beside the real thing that it resembles.
import { describe, expect, it } from "vitest";
import { button, node, sketchedPhone, text } from "./sketch";

/** `screen` is given the time since "Go" was tapped, which is negative until then. */
async function afterGo(screen, step = { tap: "Go" }, options = {}) {
  let tappedAt = Number.POSITIVE_INFINITY;
  const onTap = (ms) => {
    tappedAt = ms;
  };
  const { run, taps } = sketchedPhone((ms) => [button("Go", 560, onTap), ...screen(ms - tappedAt)], options);
  const { last } = await run([step]);
  expect(taps).toEqual(["Go"]);
  return last;
}

const row = (label, at) => node("Cell", label, [0, 100 + 44 * at, 390, 44]);
const rows = (count) => Array.from({ length: count }, (_, at) => row(`Item ${at}`, at));
const table = (children) => node("Table", null, [0, 90, 390, 754], { children });

describe("after a tap with no expect", () => {
  it("a toast that comes and goes is an effect", async () => {
    const last = await afterGo((ms) => (ms >= 0 && ms < 2000 ? [text("Copied", 40, 700)] : []));
    expect(last).toMatchObject({ verdict: "verified", witness: expect.stringContaining("Copied") });
  });

  it.each([
    ["a text that is missing from one read", (ms) => (ms >= 0 && ms < 600 ? [] : [text("Balance", 40, 200)])],
    ["a banner that turns every 9 s", (ms) => [text(ms >= 0 && ms % 18_000 < 9000 ? "Coats" : "Gift cards", 40, 200)]],
    ["an age that gains a minute", (ms) => [text(`${ms >= 0 ? 5 : 4} min ago`, 40, 200)]],
    [
      "a button that comes when a countdown ends",
      (ms) => [text(ms >= 0 ? "0:00" : "0:01", 40, 200), ...(ms >= 0 ? [button("Send again", 300)] : [])],
    ],
    [
      "a list that comes back short while its pixels stay",
      (ms) => [...rows(9).map((each) => ({ ...each, unlisted: true })), ...rows(ms >= 0 ? 3 : 9)],
    ],
    [
      "a list that was short before, while its pixels stay",
      (ms) => [...rows(9).map((each) => ({ ...each, unlisted: true })), ...rows(ms >= 0 ? 9 : 3)],
    ],
  ])("%s is none", async (_what, screen) => {
    expect((await afterGo(screen)).verdict).toMatch(/^(diverged|unknown)$/);
  });
});

it("a list that comes back short and without the button, as its banner turns, is not another screen", async () => {
  const { run, taps } = sketchedPhone((ms) => [
    table([
      row(`Ends in ${100 - Math.floor(ms / 1000)} s`, 0),
      row(Math.floor(ms / 2000) % 2 ? "Coats" : "Gift cards", 1),
      ...["Milk", "Eggs", "Tea", "Rice", "Salt", "Figs", "Oats", "Go"].map((label, at) => ({
        ...row(label, at + 2),
        unlisted: taps.length > 0,
      })),
    ]),
  ]);
  const { verdict, witness } = (await run([{ tap: "Go" }])).last;
  expect(verdict, witness).toMatch(/^(diverged|unknown)$/);
});

describe("an absence", () => {
  it("is not proven while the screenshot shows rows that the tree lacks", async () => {
    const drawn = (count) => rows(count).map((each) => ({ ...each, unlisted: true }));
    const gone = (count) =>
      sketchedPhone(() => [table([...rows(4), ...drawn(count)])]).run([{ expect_gone: "Item 7" }]);
    expect((await gone(12)).last).toMatchObject({ verdict: "unknown", saw: expect.stringMatching(/screenshot/) });
    expect((await gone(4)).outcome).toBe("passed");
  });

  it("is not proven by a tree that holds only an alert", async () => {
    const alert = node("Alert", "Sure?", [60, 340, 270, 160], { children: [text("Sure?", 80, 360)] });
    expect((await sketchedPhone(() => [alert]).run([{ expect_gone: "Invoice" }])).last.verdict).toBe("unknown");
  });
});

describe("a target", () => {
  it("that only starts a switch's name sets no switch", async () => {
    const { run, taps } = sketchedPhone(() => [node("Switch", "Wi-Fi Calling", [320, 200, 51, 31], { value: "1" })]);
    expect(await run([{ set_switch: { text: "Wi-Fi", to: "on" } }])).toMatchObject({ cause: "not_found" });
    expect(taps).toEqual([]);
  });

  it("is not the row with the other sign", async () => {
    const wheel = node("PickerWheel", null, [0, 200, 390, 216], { value: "A+" });
    expect((await sketchedPhone(() => [wheel]).run([{ set_picker: { value: "A-" } }])).outcome).toBe("failed");
  });
});

describe("a step that moves the screen", () => {
  it("scroll is not verified by a ticker that rises by itself", async () => {
    const screen = (ms) => [table([...rows(8), text("Markets open", 40, 800 - (Math.floor(ms / 100) % 300))])];
    expect((await sketchedPhone(screen).run([{ scroll: "down" }])).last.verdict).toMatch(/^(diverged|unknown)$/);
  });

  it("back is not verified by a button that leads further in", async () => {
    let title = "Home";
    const onTap = () => {
      title = "Inbox";
    };
    const screen = () => [
      node("NavigationBar", null, [0, 47, 390, 44], {
        id: title,
        children: [
          node("Button", title === "Home" ? "Mail" : "Home", [8, 50, 70, 38], { onTap }),
          text(title, 170, 60),
        ],
      }),
      ...["one", "two", "three"].map((word, at) => text(`${title} ${word}`, 40, 200 + 100 * at)),
    ];
    expect((await sketchedPhone(screen).run(["back"])).last).toMatchObject({
      verdict: "diverged",
      cause: "wrong_effect",
    });
  });
});
