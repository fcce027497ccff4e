import { chmod, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openLog } from "../src/daemon/log";
import { dashboardOrigin } from "../src/link/address";
import { readModels } from "../src/models/settings";
import { saveToken, tokenPath } from "../src/settings";
import { says, scratchFolder, servedIphone, truetapAgent } from "./support/command";
import { ScriptedDashboard, TOKEN } from "./support/dashboard";
import { atCount, counterJob, presses } from "./support/host";

async function mac(...flags: string[]) {
  const [folder, { iphone, url }] = await Promise.all([scratchFolder(), servedIphone()]);
  const dashboard = new ScriptedDashboard();
  const server = await dashboard.listen();
  onTestFinished(server.close);
  const start = (options: Parameters<typeof truetapAgent>[2] = { env: { TRUETAP_HOST_TOKEN: TOKEN } }) =>
    truetapAgent(
      folder,
      ["start", "--server", server.url, "--data", folder, "--wda", `desk=${url}`, ...flags],
      options,
    );
  return { folder, iphone, dashboard, server, start };
}

describe("truetap-agent start", () => {
  it("waits for a dashboard that is not up yet, and drains on SIGTERM", async () => {
    const { dashboard, folder, iphone, server, start } = await mac();
    await server.close();
    const agent = start();
    await says(agent.stderr, "Cannot reach the dashboard");
    onTestFinished((await dashboard.listen(server.port)).close);
    const { attemptId } = await dashboard.offer(counterJob(2, "wait: 1"));
    atCount(iphone, 1, () => agent.kill("SIGTERM"));
    const { exitCode, stderr } = await agent;

    expect(exitCode).toBe(0);
    expect(stderr).toContain("Stopping after 1 run finishes");
    expect(dashboard.events(attemptId).at(-1)).toMatchObject({ type: "attempt_finished", outcome: "passed" });
    expect(dashboard.evidence.size).toBeGreaterThan(0);
    const log = await readFile(join(folder, "logs", "agent.log"), "utf8");
    expect(
      log
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toContainEqual(expect.objectContaining({ attemptId, outcome: "passed" }));
    expect(log).not.toContain(TOKEN);
  });

  it("cancels a run that outlasts --drain-seconds", async () => {
    const { dashboard, iphone, start } = await mac("--drain-seconds=0");
    const agent = start();
    const { attemptId } = await dashboard.offer(counterJob(2, "wait: 50"));
    atCount(iphone, 1, () => agent.kill("SIGTERM"));

    expect((await agent).exitCode).toBe(0);
    expect(dashboard.events(attemptId).at(-1)).toMatchObject({ type: "attempt_finished", outcome: "cancelled" });
    expect(presses(iphone)).toBe(1);
  });

  it("holds its folder while it lives, and after kill -9 ends its attempt unknown and serves again", async () => {
    const { dashboard, iphone, start } = await mac();
    const first = start();
    await dashboard.ready();
    expect(await start()).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/^.* is in use by process \d+.*$/),
    });

    const { attemptId } = await dashboard.offer(counterJob(2, "wait: 50"));
    atCount(iphone, 1, () => first.kill("SIGKILL"));
    await first;
    void start();

    expect(await dashboard.first(attemptId, "attempt_finished")).toMatchObject({
      outcome: "unknown",
      cause: "host_lost",
    });
    await dashboard.ready();
    expect(presses(iphone)).toBe(1);
  });

  it("says one line for a wrong token, and touches no phone", async () => {
    const { iphone, start } = await mac();
    const agent = await start({ env: { TRUETAP_HOST_TOKEN: "wrong" } });

    expect(agent).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/^.*refused this host's token.*$/) });
    expect(iphone.record.requests).toEqual([]);
  });

  it("reads its token from a file that only its owner can read, and exits with its parent", async () => {
    const { folder, start } = await mac();
    expect(await start({})).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("has no token") });
    await saveToken(folder, TOKEN);
    await chmod(tokenPath(folder), 0o644);
    expect(await start({})).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("chmod 600") });

    await saveToken(folder, TOKEN);
    const agent = start({ ipc: true });
    expect(await new Promise((told) => agent.once("message", told))).toEqual({ ready: true });
    agent.disconnect();
    expect((await agent).exitCode).toBe(0);
  });
});

it("starts a new log file at 10 MB", async () => {
  const folder = await scratchFolder();
  const { log, close } = openLog(folder, true);
  for (let line = 0; line < 11; line++) log.info({}, "x".repeat(1024 ** 2));
  log.info({}, "last");
  await close();

  expect((await readdir(join(folder, "logs"))).sort()).toEqual(["agent.log", "agent.log.1"]);
});

describe("the dashboard's address", () => {
  it.for(["http://127.0.0.1:3000", "http://localhost:3000", "http://[::1]:3000", "https://truetap.example.com"])(
    "may be %s",
    (origin) => {
      expect(dashboardOrigin(`${origin}/`, false)).toBe(origin);
    },
  );

  it.for(["http://truetap.example.com", "http://127.example.com", "http://192.0.2.1"])(
    "may be %s only when that is allowed",
    (origin) => {
      expect(() => dashboardOrigin(origin, false)).toThrow("--allow-http");
      expect(dashboardOrigin(origin, true)).toBe(origin);
    },
  );
});

describe("the models file", () => {
  const model = { name: "a", provider: "anthropic", model: "m", api_key: "sk-private" };
  const file = (...models: object[]) => JSON.stringify({ version: 1, models });

  it.for([
    [file(model).slice(0, -2), 0o600, "not valid JSON"],
    [file({ ...model, provider: "openai-compatible" }), 0o600, "models[0]: an openai-compatible model needs base_url"],
    [file(model, model), 0o600, "share a name"],
    [file({ ...model, api_key: undefined, api_key_env: "TRUETAP_UNSET" }), 0o644, "TRUETAP_UNSET, which is not set"],
    [file(model), 0o644, "chmod 600"],
  ] as const)("is refused, with no key shown, when it is %s", async ([source, mode, words]) => {
    const folder = await scratchFolder();
    await writeFile(join(folder, "models.json"), source);
    await chmod(join(folder, "models.json"), mode);
    const message = await readModels(folder, undefined).catch(String);

    expect(message).toContain(words);
    expect(message).not.toContain("sk-private");
  });
});
