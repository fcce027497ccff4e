import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { tempFolder } from "../support/process";
import { startStack, until } from "../support/stack";

const SECRET = "hunter2-Zq7xK9";
/** Its last step fails, and names the texts on screen that come nearest. */
const JOB = `name: Sign in
steps:
  - open_app: com.example.lab
  - tap: Sign in
  - type: { text: "\${LOGIN}", into: Email }
  - type: { text: "\${LOGIN}", into: Password }
  - expect: { text: hunter, match: whole, timeout_seconds: 0 }`;

/** The files under a folder that hold the text. */
function holding(folder: string, text: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((file) => join(folder, file))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text));
}

it("types a secret on the phone, and leaves its value in no database, outbox, log, tree or export", async () => {
  const agentData = tempFolder();
  const stack = await startStack({
    phones: { desk: { screenshots: "blocks", scale: 1 } },
    env: { TRUETAP_LOG_LEVEL: "debug" },
    agentArgs: ["--data", agentData],
  });
  onTestFinished(() => stack.close().then(() => rmSync(agentData, { recursive: true })));
  const { dashboard, agent, iphone } = stack;
  await dashboard.trpc.secrets.set.mutate({ name: "LOGIN", value: SECRET });

  // An outbox is emptied as it is delivered, so it is read while the run goes on.
  const seen = { secret: new Set<string>(), events: new Set<string>() };
  iphone.on("request", () => {
    try {
      for (const file of holding(agentData, SECRET)) seen.secret.add(file);
      for (const file of holding(agentData, "step_started")) seen.events.add(file);
    } catch {
      // A file was delivered and removed while it was being read.
    }
  });
  const run = await dashboard.run(JOB);
  expect(iphone.record.fields).toMatchObject({ Email: SECRET, Password: SECRET });
  expect(run.steps?.map(({ verdict }) => verdict)).toEqual(["verified", "verified", "verified", "verified", "failed"]);
  expect(seen.events.size).toBeGreaterThan(0);
  expect([...seen.secret]).toEqual([]);

  const { events } = await dashboard.trpc.timeline.events.query({ runId: run.id, attempt: 1 });
  const trees = events.flatMap((event) => (event.type === "evidence" && event.tree) || []);
  const read = async (path: string) => {
    const response = await dashboard.fetch(path);
    return response.ok && response.text();
  };
  const served = await Promise.all(trees.map((hash) => until(() => read(`/api/evidence/${hash}`))));
  expect(served.at(-1)).toContain("Email");
  served.push(await read(`/api/v1/runs/${run.id}/report.html`), await read("/api/v1/runs.csv"));
  const told = [run, events, await dashboard.trpc.secrets.list.query(), await dashboard.trpc.audit.list.query()];
  await Promise.all([agent.stop(), dashboard.stop()]);

  expect(JSON.stringify([served, told, agent.output, dashboard.output])).not.toContain(SECRET);
  expect(holding(dashboard.data, "LOGIN")).not.toEqual([]);
  expect([...holding(dashboard.data, SECRET), ...holding(agentData, SECRET)]).toEqual([]);
}, 120_000);
