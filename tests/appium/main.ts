// npm run test:appium: real Appium attaches to the virtual iPhone, and taps through Settings > General > About.
import assert from "node:assert/strict";
import { BUNDLES, VirtualIphone } from "@truetap/virtual-iphone";
import { attach, isolate, startAppium } from "./appium";

isolate();
const iphone = new VirtualIphone({ latency: "real" });
const server = await iphone.listen();
const appium = await startAppium();
try {
  const driver = await attach(server.url);
  await driver.execute("mobile: activateApp", { bundleId: BUNDLES.settings });
  await driver.tap("General");
  await driver.tap("About");
  await driver.find("Model Name");
  await driver.quit();
  assert.deepEqual([iphone.record.pressed, iphone.record.screen], [["General", "About"], "About"]);
  console.log(`Appium ${appium.version} reached Settings > General > About, and the phone's own record agrees`);
} finally {
  await appium.stop();
  await server.close();
}
