import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import type { Machine } from "../../machine";
import type { InstalledApp } from "../../phone/apps";
import { readBundle } from "../../phone/bundle";
import { DeviceError } from "../../phone/errors";
import { bootRunner, isTrusted, requireDeveloperServices } from "../../phone/launch";
import type { MacPhone } from "../../phone/mac-phone";
import { readPlist } from "../../plists";
import { SCHEME } from "../../signing/products";
import { Exit, type Invocation, unprefixed, untilAborted, valueAfter } from "../../system/program";

const LOCK_POLL_MS = 500;

const TestRun = z.object({
  [SCHEME]: z.object({ TestHostPath: z.string(), EnvironmentVariables: z.record(z.string(), z.string()) }),
});

/** Installs the runner and holds it. It never exits while the runner lives, and the runner dies with it. */
export async function testWithoutBuilding(call: Invocation, mac: Machine, phone: MacPhone): Promise<number> {
  const { signal } = call;
  const { appPath, env } = readTestRun(call);
  const log = (line: string): void => call.out(`${line}\r\n`);
  const stall = async (): Promise<number> => untilAborted(signal).then(() => 1);

  if (phone.faults.link === "hangs") return stall();
  if (phone.locked) log(`Error Domain=com.apple.dt.deviceprep Code=-3 "Unlock ${phone.name} to Continue"`);
  while (phone.locked && !signal.aborted) await mac.clock.sleep(LOCK_POLL_MS, signal);
  await mac.spend("install", signal);
  // A wedged runner has to be terminated first, whoever launches the next.
  if (phone.runner?.state === "wedged") return stall();
  const app = install(appPath, phone);
  mac.appPaths.add(appPath);
  if (!isTrusted(app, phone, mac)) {
    log("The application could not be launched because the Developer App Certificate is not trusted.");
    return stall();
  }

  const runner = phone.spawnRunner(app, env, true);
  signal.addEventListener("abort", () => runner.end());
  log("Test Suite 'All tests' started");
  await bootRunner(runner, phone, mac);
  if (runner.answers) log(`ServerURLHere->http://${env.USE_IP || "localhost"}:${runner.httpPort}<-ServerURLHere`);
  await untilAborted(runner.ended);
  if (!phone.cabled) throw failed(`Lost connection to the test runner on ${phone.name}.`);
  if (runner.state !== "starting") throw failed("The test runner exited before finishing running tests.");
  if (phone.faults.automationOff) {
    throw failed("The test runner failed to initialize for UI testing. (Timed out while enabling automation mode.)");
  }
  throw failed("Early unexpected exit, operation never finished bootstrapping - no restart will be attempted.");
}

function readTestRun(call: Invocation): { appPath: string; env: Record<string, string> } {
  const file = resolve(call.cwd, valueAfter(call.args, "-xctestrun") ?? "-xctestrun");
  const read = TestRun.safeParse(existsSync(file) ? readPlist(file) : null);
  if (!read.success) throw new Exit(66, `xcodebuild: error: The test run file at ${file} could not be read.`);
  const target = read.data[SCHEME];
  return {
    // So a copy of the file that is kept in another folder no longer finds its app.
    appPath: target.TestHostPath.replace("__TESTROOT__", () => dirname(file)),
    env: { ...target.EnvironmentVariables, ...unprefixed(call.env, "TEST_RUNNER_") },
  };
}

function install(appPath: string, phone: MacPhone): InstalledApp {
  try {
    requireDeveloperServices(phone);
    return phone.install(readBundle(appPath));
  } catch (error) {
    throw error instanceof DeviceError ? failed(error.message) : error;
  }
}

function failed(reason: string): Exit {
  return new Exit(65, `Testing failed:\n\t${reason}\n\n** TEST EXECUTE FAILED **`);
}
