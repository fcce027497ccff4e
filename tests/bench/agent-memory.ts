// The host agent's memory while it serves 16 cabled phones: idle, then all running jobs with every screen watched.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { VirtualIphone } from "@truetap/virtual-iphone";
import { startVirtualMac } from "@truetap/virtual-iphone/mac";
import { execa, execaNode } from "execa";
import { ScriptedDashboard, TOKEN } from "../../apps/host-agent/test/support/dashboard";
import { verdict } from "./support";

const PHONES = 16;
const ROUNDS = Number(process.argv[2] ?? 3);
const IDLE_MS = 15_000;
const AGENT = fileURLToPath(new URL("../../apps/host-agent/dist/truetap-agent.js", import.meta.url));
const job = await readFile(new URL("../../examples/about.yaml", import.meta.url), "utf8");

const dir = await mkdtemp(join(tmpdir(), "truetap-bench-"));
const phones = Array.from({ length: PHONES }, () => ({ iphone: new VirtualIphone({ scale: 3, latency: "real" }) }));
const mac = await startVirtualMac({ dir, phones });
const dashboard = new ScriptedDashboard();
const server = await dashboard.listen();
const env = { ...mac.env, TRUETAP_AGENT_DATA: join(dir, "agent"), TRUETAP_HOST_TOKEN: TOKEN };
await execaNode(AGENT, ["setup", "--all", "--enrol-only"], { env, ipc: false });
const agent = execaNode(AGENT, ["start", "--server", server.url, "--quiet"], {
  env,
  stderr: "inherit",
  nodeOptions: [],
});

/** The largest resident size while `work` lasts, in MB, sampled five times a second. */
async function peakDuring(work: Promise<unknown>): Promise<number> {
  let peak = 0;
  const done = work.then(() => true);
  do {
    const { stdout } = await execa("ps", ["-o", "rss=", "-p", String(agent.pid)]);
    peak = Math.max(peak, Number(stdout) / 1024);
  } while (!(await Promise.race([done, sleep(200, false)])));
  return Math.round(peak);
}

const outcomes: Record<string, number> = {};
async function runRounds(udid: string): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    const { attemptId } = await dashboard.offer(job, {}, udid);
    const { outcome } = await dashboard.first(attemptId, "attempt_finished");
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
}

try {
  const udids = mac.phones.map(({ udid }) => udid);
  const starting = await peakDuring(Promise.all(udids.map((udid) => dashboard.ready(udid))));
  const idle = await peakDuring(sleep(IDLE_MS));
  await dashboard.watch(udids.map((key, index) => ({ key, quality: index === 0 ? "full" : "thumbnail" })));
  const busy = await peakDuring(Promise.all(udids.map(runRounds)));
  const figure = `An agent with ${PHONES} phones, at most: ${starting} MB starting, ${idle} idle, ${busy} busy`;
  verdict(figure, "300 MB", Math.max(starting, idle, busy) < 300);
  verdict(`Its runs: ${JSON.stringify(outcomes)}`, "all passed", outcomes.passed === PHONES * ROUNDS);
} finally {
  agent.kill();
  await agent;
  await Promise.all([server.close(), mac.close()]);
  await rm(dir, { recursive: true });
}
