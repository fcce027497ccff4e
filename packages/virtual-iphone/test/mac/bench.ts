import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type MacPhone, startVirtualMac, type VirtualMacOptions } from "../../src/mac";

/** A virtual Mac for one test, with its programs run in process. */
export async function bench(options: Partial<VirtualMacOptions> = {}) {
  const dir = mkdtempSync(join(tmpdir(), "virtual mac's "));
  const mac = await startVirtualMac({ dir, phones: 1, ...options });
  onTestFinished(async () => {
    await mac.close();
    rmSync(dir, { recursive: true });
  });
  const phone = mac.phones[0] as MacPhone;
  const run = (program: string, ...args: string[]) => mac.spawn(program, args).exited;

  const devicectl = async (command: string, ...rest: string[]) => {
    const device = command.startsWith("device") ? ["--device", phone.udid] : [];
    const ended = await run("xcrun", "devicectl", ...command.split(" "), ...device, "-q", "-j", "-", ...rest);
    const json = ended.stdout ? JSON.parse(ended.stdout) : null;
    const codes: number[] = [];
    for (let error = json?.error; error; error = error.userInfo.NSUnderlyingError?.error) codes.push(error.code);
    return { ...ended, json, result: json?.result, codes };
  };

  const derivedData = join(dir, "build");
  const build = (...extra: string[]) =>
    run(
      "xcodebuild",
      "build-for-testing",
      ...["-project", join(mac.runner.source, "WebDriverAgent.xcodeproj"), "-scheme", "WebDriverAgentRunner"],
      ...["-destination", `id=${phone.udid}`, "-derivedDataPath", derivedData],
      ...["-allowProvisioningUpdates", "-allowProvisioningDeviceRegistration"],
      ...[
        `DEVELOPMENT_TEAM=${mac.runner.team}`,
        "PRODUCT_BUNDLE_IDENTIFIER=com.truetap.WebDriverAgentRunner",
        ...extra,
      ],
    );

  const tether = (xctestrun = mac.runner.xctestrun, env = {}) => {
    let log = "";
    const args = ["test-without-building", "-xctestrun", xctestrun, "-destination", `id=${phone.udid}`];
    const child = mac.spawn("xcodebuild", args, { env, onOutput: (_, text) => (log += text) });
    return { ...child, log: () => log };
  };

  /** Makes the built runner fit for a detached launch, and installs it. */
  const installStripped = async () => {
    rmSync(join(mac.runner.app, "Frameworks"), { recursive: true });
    await run("codesign", "--force", "--sign", "Apple Development", mac.runner.app);
    return devicectl("device install app", mac.runner.app);
  };

  const built = (path: string) => path.replace(mac.runner.derivedData, derivedData);
  const launch = (...options: string[]) => devicectl("device process launch", ...options, mac.runner.bundleId);
  return { dir, mac, phone, run, devicectl, build, built, tether, installStripped, launch };
}
