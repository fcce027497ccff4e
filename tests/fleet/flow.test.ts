import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasPostgres } from "../support/postgres";
import { example, type Stack, startStack, until } from "../support/stack";
import { afterPress, counterJob, presses, UNHURRIED } from "./support";

const DATABASES = hasPostgres() ? (["embedded", "postgres"] as const) : (["embedded"] as const);

describe.each(DATABASES)("a job end to end on the %s database", (database) => {
  let stack: Stack;
  beforeAll(async () => {
    stack = await startStack({ database, phones: { desk: UNHURRIED } });
  });
  afterAll(() => stack.close());

  test("the timer passes, a dead button alerts, and history outlives a restart", async () => {
    const { dashboard, iphone } = stack;
    const timer = await dashboard.run(example("timer"));
    expect(timer).toMatchObject({ outcome: "passed", phone: "desk", virtual: true, attempts: 1 });
    expect(iphone.record.timers).toEqual([1200]);

    const dead = await dashboard.run(
      "steps: [open_app: Lab, tap: Checkout, tap: { text: Place order, timeout_seconds: 1 }]",
    );
    expect(dead).toMatchObject({ outcome: "failed", cause: "no_effect" });
    expect(dead.steps?.at(-1)).toMatchObject({ verdict: "diverged", claim: expect.stringContaining("answered 200") });
    const alerts = await dashboard.alerts();
    expect(alerts).toMatchObject([{ kind: "divergence", cause: "no_effect", runId: dead.id, count: 1 }]);

    expect(await dashboard.stop()).toBe(0);
    await dashboard.start();
    expect([await dashboard.report(timer.id), await dashboard.report(dead.id)]).toEqual([timer, dead]);
    expect(await dashboard.alerts()).toEqual(alerts);
  });

  test("kill -9 of the dashboard in mid-run ends with the run passed, each tap sent once", async () => {
    const { dashboard, iphone } = stack;
    const { id } = await dashboard.queue(counterJob(4));
    await afterPress(iphone, 2);
    await dashboard.kill();
    await dashboard.start();
    const run = await dashboard.finished(id);
    expect(run).toMatchObject({ outcome: "passed", attempts: 1 });
    expect(run.steps?.map(({ verdict }) => verdict)).toEqual(Array(7).fill("verified"));
    expect(presses(iphone)).toBe(4);
  });

  if (database !== "embedded") return;
  test("wedged input is the rig's fault, and the rig takes no more work", async () => {
    const { dashboard, iphone } = stack;
    await dashboard.phoneIs("desk", "ready");
    iphone.faults.add("input_wedged");
    const wedged = await dashboard.run("steps: [tap: { text: Add one, timeout_seconds: 1 }]");
    expect(wedged).toMatchObject({ outcome: "rig_fault", cause: "input_wedged" });

    const { id } = await dashboard.queue("steps: [home]");
    await dashboard.phoneIs("desk", "needs_person");
    expect(await dashboard.report(id)).toMatchObject({
      status: "queued",
      waitingFor: expect.stringContaining("input_wedged"),
    });
    const rigAlerts = async () => (await dashboard.alerts()).filter(({ kind }) => kind === "rig");
    expect(await rigAlerts()).toMatchObject([{ cause: "input_wedged", phone: "desk" }]);

    iphone.faults.delete("input_wedged");
    expect(await dashboard.finished(id)).toMatchObject({ outcome: "passed" });
    await until(async () => (await rigAlerts()).length === 0);
  });
});
