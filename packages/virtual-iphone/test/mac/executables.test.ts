import { execFile, spawn } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import plist from "plist";
import { expect, it } from "vitest";
import { bench } from "./bench";

const exec = promisify(execFile);
const patiently = { timeout: 30_000 };

it("runs from PATH, with files relative to the caller and the real exit codes", async () => {
  const { dir, mac } = await bench();
  const options = { env: mac.env, cwd: dir };
  await exec("xcrun", ["devicectl", "list", "devices", "--json-output", "list.json"], options);
  expect(readFileSync(join(dir, "list.json"), "utf8")).toContain('"name" : "virtual-1"');
  await expect(exec("xcrun", ["devicectl", "list", "devices", "--timeout", "1"], options)).rejects.toMatchObject({
    code: 64,
  });
});

it("ends the runner when its xcodebuild is killed with SIGKILL", async () => {
  const { mac, phone } = await bench();
  const args = ["test-without-building", "-xctestrun", mac.runner.xctestrun, "-destination", `id=${phone.udid}`];
  const child = spawn("xcodebuild", args, { env: mac.env });
  await expect.poll(() => phone.runner?.answers, patiently).toBe(true);
  expect(mac.record.children()).toMatchObject([{ pid: child.pid, program: "xcodebuild" }]);
  child.kill("SIGKILL");
  await expect.poll(() => phone.runner, patiently).toBeNull();
  expect(mac.record.children()).toEqual([]);
});

it("keeps caffeinate alive as long as the process it watches, and no program past the Mac's end", async () => {
  const { mac } = await bench();
  const watched = spawn("caffeinate", [], { env: mac.env });
  const watcher = spawn("caffeinate", ["-i", "-w", `${watched.pid}`], { env: mac.env });
  const bystander = spawn("caffeinate", [], { env: mac.env });
  await expect.poll(() => mac.record.children(), patiently).toHaveLength(3);
  watched.kill();
  expect(await once(watcher, "exit")).toEqual([0, null]);
  await Promise.all([once(bystander, "exit"), mac.close()]);
});

it("takes a keychain write on stdin, and reads non-ASCII back as hex", async () => {
  const { mac, run } = await bench();
  const write = exec("security", ["-i"], { env: mac.env });
  write.child.stdin?.end('add-generic-password -U -s "a service" -a host -w "é"\n');
  await write;
  expect((await run("security", "find-generic-password", "-s", "a service", "-a", "host", "-w")).stdout).toBe("c3a9\n");
  expect((await run("security", "find-generic-password", "-s", "other", "-a", "host", "-w")).exitCode).toBe(44);
});

it("names the team only in the certificate's OU", async () => {
  const { mac, run } = await bench();
  const { stdout: identities } = await run("security", "find-identity", "-v", "-p", "codesigning");
  const certificate = new X509Certificate(
    (await run("security", "find-certificate", "-c", "Apple Development", "-p")).stdout,
  );
  expect(identities).toContain(certificate.fingerprint.replaceAll(":", ""));
  expect(identities).not.toContain(mac.runner.team);
  expect(certificate.subject).toContain(`OU=${mac.runner.team}`);
});

it("loads a launchd job once, and only with an absolute program", async () => {
  const { dir, mac, run } = await bench();
  const file = join(dir, "job.plist");
  const bootstrap = async (program: string) => {
    writeFileSync(file, plist.build({ Label: "com.example.job", ProgramArguments: [program] }));
    return (await run("launchctl", "bootstrap", "gui/501", file)).exitCode;
  };
  expect([await bootstrap("node"), await bootstrap("/bin/node"), await bootstrap("/bin/node")]).toEqual([5, 0, 5]);
  await run("launchctl", "bootout", "gui/501/com.example.job");
  expect(mac.record.services.size).toBe(0);
});
