// What proof costs on one phone, beside real Appium polling without pauses and verifying nothing.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { BUNDLES, VirtualIphone } from "@truetap/virtual-iphone";
import { attach, isolate, startAppium } from "../appium/appium";

isolate();
const AGENT = fileURLToPath(new URL("../../apps/host-agent/dist/truetap-agent.js", import.meta.url));
const rounds = Number(parseArgs({ options: { rounds: { type: "string", default: "7" } } }).values.rounds);
const folder = await mkdtemp(join(tmpdir(), "truetap-bench-"));

const ABOUT = [{ open_app: "Settings" }, { tap: "General" }, { tap: "About" }, { expect: "Model Name" }];
const onAbout = { reached: ({ screen }) => screen === "About" };
const onWheel = {
  faults: ["wheel_value_ignored"],
  prepare: (iphone) => iphone.open(BUNDLES.clock, "Timers"),
  reached: ({ wheels }) => wheels["timer minutes"] === "20 min",
};

/** Times `work` on a new phone, and believes only that phone about whether it was done. */
async function timed({ faults = [], prepare = () => {}, reached }, work) {
  const iphone = new VirtualIphone({ latency: "real", faults });
  prepare(iphone);
  const server = await iphone.listen();
  const started = performance.now();
  const cleanUp = await work(server.url);
  const ms = performance.now() - started;
  await cleanUp?.();
  await server.close();
  assert(reached(iphone.record), "The phone did not get there");
  return ms;
}

async function truetap(steps, ...flags) {
  const file = join(folder, `${steps.length}.json`);
  await writeFile(file, JSON.stringify({ steps }));
  return async (url) =>
    void (await promisify(execFile)(process.execPath, [AGENT, "run", file, "--wda", url, "--json", ...flags]));
}

async function appiumAbout(url) {
  const driver = await attach(url);
  await driver.execute("mobile: activateApp", { bundleId: BUNDLES.settings });
  await driver.tap("General");
  await driver.tap("About");
  await driver.find("Model Name");
  return driver.quit;
}

async function appiumWheel(url) {
  const driver = await attach(url);
  const [, elementId] = await driver.findAll("class name", "XCUIElementTypePickerWheel");
  while ((await driver.valueOf(elementId)) !== "20 min")
    await driver.execute("mobile: selectPickerWheelValue", { elementId, order: "next", offset: 0.1 });
  return driver.quit;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function compare(title, scene, ours, theirs, bar) {
  // Once unmeasured, so that the phone has drawn its screens and Appium has loaded its driver.
  for (const work of [ours, theirs]) await timed(scene, work);
  const pairs = [];
  for (let round = 0; round < rounds; round++) pairs.push([await timed(scene, ours), await timed(scene, theirs)]);
  const ratios = pairs.map(([a, b]) => a / b);
  const [a, b] = [0, 1].map((side) => Math.round(median(pairs.map((pair) => pair[side]))));
  const spread = [Math.min(...ratios), Math.max(...ratios)].map((ratio) => ratio.toFixed(3)).join(" to ");
  const met = median(ratios) <= bar;
  console.log(
    `${title}: ${median(ratios).toFixed(3)}x (${spread}), ${a} ms against ${b} ms; ${met ? "within" : "OVER"} ${bar}x`,
  );
  if (!met) process.exitCode = 1;
}

const appium = await startAppium();
try {
  console.log(`Medians of ${rounds} rounds on a virtual iPhone, beside Appium ${appium.version}`);
  const about = await truetap(ABOUT);
  await compare("Settings > General > About from cold, against Appium", onAbout, about, appiumAbout, 1.25);
  const wheel = await truetap([{ set_picker: { wheel: 1, value: "20 min" } }]);
  await compare("A wheel from 5 to 20, against Appium at offset 0.10", onWheel, wheel, appiumWheel, 0.5);
  await compare(
    "Keeping evidence, against not keeping it",
    onAbout,
    await truetap(ABOUT, "--evidence", folder),
    about,
    1.03,
  );
} finally {
  await appium.stop();
  await rm(folder, { recursive: true });
}
