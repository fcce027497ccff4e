import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { SimulatedClock } from "../../src";
import type { VirtualMacOptions } from "../../src/mac";
import { bench } from "./bench";

async function timedBench(options: Partial<VirtualMacOptions> = {}) {
  const clock = new SimulatedClock();
  return { clock, settle: () => clock.sleep(20_000), ...(await bench({ clock, latency: "real", ...options })) };
}

describe("a detached launch that exits 0", () => {
  it("starts a stripped runner, with only the options that came before the bundle id", async () => {
    const { mac, phone, devicectl, installStripped, launch, settle } = await timedBench();
    await installStripped();
    await launch("--environment-variables", '{"UPGRADE_TIMESTAMP":"7"}');
    expect(phone.runner?.answers).toBe(false);
    await settle();
    expect(phone.runner).toMatchObject({ answers: true, env: { UPGRADE_TIMESTAMP: "7" } });
    await devicectl("device process launch", "--terminate-existing", mac.runner.bundleId, "-e", '{"USE_PORT":"1"}');
    expect(phone.runner?.env).toEqual({});
  });

  it("starts nothing when the runner was offloaded, or still embeds XCTest", async () => {
    const { phone, devicectl, installStripped, launch } = await timedBench();
    expect((await launch()).exitCode).toBe(0);
    expect(phone.runner).toBeNull();
    await installStripped();
    phone.offloadRunner();
    expect((await launch()).exitCode).toBe(0);
    expect(phone.runner).toBeNull();
    expect((await devicectl("device info apps")).result.apps).toEqual([]);
  });

  it("leaves a wedged runner as it was, until it is terminated by pid", async () => {
    const { phone, devicectl, installStripped, launch, settle } = await timedBench();
    await installStripped();
    const pid = (await launch()).result.process.processIdentifier;
    phone.wedgeRunner();
    phone.faults.runnerIgnoresSigterm = true;
    expect((await launch("--terminate-existing")).exitCode).toBe(0);
    expect((await devicectl("device process terminate", "--pid", `${pid}`)).exitCode).toBe(0);
    await settle();
    expect(phone.runner).toMatchObject({ pid, answers: false });
    await devicectl("device process terminate", "--pid", `${pid}`, "--kill");
    await launch();
    await settle();
    expect(phone.runner?.answers).toBe(true);
  });

  it("gives a runner that is gone in 30 s under Xcode 27", async () => {
    const { phone, installStripped, launch, settle } = await timedBench({ xcode: "27.0" });
    await installStripped();
    expect((await launch()).exitCode).toBe(0);
    await settle();
    expect(phone.runner?.answers).toBe(false);
    await settle();
    expect(phone.runner).toBeNull();
  });
});

describe("a tethered launch", () => {
  it("waits for the phone to be unlocked, and takes the runner with it when killed", async () => {
    const { mac, phone, tether, settle } = await timedBench();
    phone.lock();
    const child = tether(undefined, { TEST_RUNNER_USE_IP: "127.0.0.1" });
    await settle();
    expect(child.log()).toContain("Unlock virtual-1 to Continue");
    phone.unlock();
    await settle();
    expect(child.log()).toContain("ServerURLHere->http://127.0.0.1:8100<-ServerURLHere\r\n");
    child.kill();
    expect(phone.runner).toBeNull();
    expect(mac.record.children()).toEqual([]);
  });

  it.each([
    [{ runnerNeverAnswers: true }, "started"],
    [{ developerUntrusted: true }, "Developer App Certificate is not trusted"],
  ])("never exits and never answers with %o", async (faults, line) => {
    const { mac, phone, tether, clock } = await timedBench({ phones: [{ faults }] });
    const child = tether();
    await clock.sleep(20 * 60_000);
    expect(child.log()).toContain(line);
    expect(phone.runner?.answers).toBeFalsy();
    expect(mac.record.children()).toHaveLength(1);
  });

  it("fails when UI Automation is off, or when the cable is pulled", async () => {
    const { phone, tether, settle } = await timedBench({ phones: [{ faults: { automationOff: true } }] });
    expect((await tether().exited).stderr).toContain("Timed out while enabling automation mode");
    phone.faults.automationOff = false;
    const child = tether();
    await settle();
    phone.unplug();
    expect(await child.exited).toMatchObject({ exitCode: 65, stderr: expect.stringContaining("Lost connection") });
  });

  it.each([
    ["an iOS update", "Early unexpected exit"],
    ["the profile's end", "0xe8008011"],
  ])("needs a new build after %s", async (event, symptom) => {
    const { mac, phone, build, built, tether, settle } = await timedBench();
    if (event === "an iOS update") phone.updateIos("26.2", "23C55");
    else phone.expireProfile();
    expect((await tether().exited).stderr).toContain(symptom);
    await build();
    tether(built(mac.runner.xctestrun));
    await settle();
    expect(phone.runner?.answers).toBe(true);
  });
});

describe("building and signing", () => {
  it("gives a free team's runner a profile of seven days", async () => {
    const { mac, clock, run, build, built } = await timedBench({
      teams: [{ id: "FREETEAM01", name: "Own", free: true }],
    });
    expect((await build()).stdout).toContain("** TEST BUILD SUCCEEDED **");
    const profile = join(built(mac.runner.app), "embedded.mobileprovision");
    const { stdout } = await run("security", "cms", "-D", "-i", profile);
    const expires = Date.parse(/ExpirationDate<\/key>\s*<date>(.*?)</.exec(stdout)?.[1] ?? "");
    expect((expires - clock.now()) / 86_400_000).toBeCloseTo(7);
    expect(readFileSync(profile, "latin1")).not.toMatch(/^<\?xml/);
  });

  it("exits 65 for an unknown team or with no account", async () => {
    const { mac, build } = await bench();
    expect((await build("DEVELOPMENT_TEAM=NOSUCHTEAM")).exitCode).toBe(65);
    mac.faults.signingFails = true;
    expect(await build()).toMatchObject({ exitCode: 65, stderr: expect.stringContaining("No Accounts") });
  });

  it("refuses an install over another team's runner, past the free limit, or with a broken seal", async () => {
    const { mac, phone, devicectl } = await bench();
    const install = () => devicectl("device install app", mac.runner.app);
    phone.installOtherTeamsRunner();
    expect((await install()).codes).toEqual([3002, 1]);
    await devicectl("device uninstall app", mac.runner.bundleId);
    phone.faults.freeAppLimit = true;
    expect((await install()).stderr).toContain("maximum number of installed apps");
    rmSync(join(mac.runner.app, "Frameworks"), { recursive: true });
    expect((await install()).stderr).toContain("0xe8008017");
  });
});
