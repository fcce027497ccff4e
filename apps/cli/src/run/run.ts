import { randomUUID } from "node:crypto";
import { stat } from "node:fs/promises";
import { EXIT, exitCodeFor, Outcome, type RunReport } from "@truetap/protocol";
import { connect } from "../client/dashboard";
import type { ClientFlags } from "../commands/options";
import { Refused, reasonOf } from "../refused";
import { runLine } from "../reports/words";
import { count, oneLine, printJson } from "../terminal";
import { Runs } from "./follow";
import { writeJunit } from "./junit";
import { type PlanFlags, type Planned, planRuns } from "./plan";
import { Progress } from "./progress";

export interface RunFlags extends ClientFlags, PlanFlags {
  phone?: string;
  model?: string;
  priority?: number;
  junit?: string;
  timeout?: number;
  detach?: boolean;
}

async function uploadBuild(path: string, runs: Runs, progress: Progress): Promise<string> {
  const file = await stat(path).catch((error: unknown) => {
    throw new Refused(`Cannot read ${path}: ${reasonOf(error)}. Give --app an .ipa file.`);
  });
  if (!file.isFile()) throw new Refused(`${path} is not a file. Give --app an .ipa, exported from Xcode for a device.`);
  const build = await runs.ask((dashboard) => dashboard.upload(path, file.size));
  progress.say(oneLine(`Uploaded ${build.name}: ${build.bundleId} ${build.version}`));
  return build.id;
}

/** Aborts on the first Ctrl-C or at the time-out. A second Ctrl-C leaves at once. */
function cancelSignal(progress: Progress, timeoutSeconds: number | undefined): AbortSignal {
  const controller = new AbortController();
  const cancel = (why: string): void => {
    progress.notice(`${why} Runs that have started stop at their next step. Press Ctrl-C to stop waiting for them.`);
    controller.abort();
  };
  for (const signal of ["SIGINT", "SIGTERM"])
    process.on(signal, () => (controller.signal.aborted ? process.exit(EXIT.notScored) : cancel("Cancelling.")));
  if (timeoutSeconds) setTimeout(cancel, timeoutSeconds * 1000, `Cancelling after ${timeoutSeconds} s.`).unref();
  return controller.signal;
}

async function queueAll(
  planned: Planned[],
  runs: Runs,
  app: string | undefined,
  flags: RunFlags,
  signal: AbortSignal,
): Promise<void> {
  const { phone, model, priority = 0 } = flags;
  for (const { file, job, vars } of planned) {
    if (signal.aborted) return;
    // With the key, asking again after a lost reply gives the same run.
    const request = { job, vars, phone, model, priority, app, idempotencyKey: randomUUID() };
    try {
      await runs.keep(await runs.ask((dashboard) => dashboard.queue(request)));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      const undone =
        runs.all.length > 0 ? ` The ${count(runs.all.length, "run")} queued before it will be cancelled.` : "";
      await runs.cancel();
      throw new Refused(`${file}: ${error.message}${undone}`);
    }
  }
}

function summary(runs: RunReport[]): string {
  const tally = Outcome.options.flatMap((outcome) => {
    const ended = runs.filter((run) => run.outcome === outcome).length;
    return ended > 0 ? `${ended} ${outcome}` : [];
  });
  const virtual = runs.filter((run) => run.virtual).length;
  return `${count(runs.length, "run")}: ${tally.join(", ") || "none finished"}.${virtual > 0 ? ` ${virtual} on virtual iPhones.` : ""}`;
}

async function followToEnd(runs: Runs, progress: Progress, signal: AbortSignal): Promise<void> {
  try {
    await runs.follow(signal);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    progress.notice(`${error.message} Runs that had not finished may still be going: see "truetap runs list".`);
  }
  progress.say(summary(runs.all));
}

export async function run(paths: string[], flags: RunFlags): Promise<void> {
  const planned = await planRuns(paths, flags);
  const dashboard = await connect(flags);
  // A dashboard that was never there is a mistake to report now. Later, it is a restart to wait for.
  await dashboard.me();
  const progress = new Progress(flags.json);
  const runs = new Runs(dashboard, progress);
  const report = async (): Promise<void> => {
    const queued = runs.all;
    if (flags.junit)
      await writeJunit(
        flags.junit,
        planned.map(({ file, job }, index) => ({ file, name: job.name, run: queued[index] })),
      );
  };
  // Written now as well, so that a bad path costs no run and an old report cannot pass for this one.
  await report();
  const app = flags.app && (await uploadBuild(flags.app, runs, progress));

  const signal = cancelSignal(progress, flags.timeout);
  await queueAll(planned, runs, app, flags, signal);
  if (flags.detach && !signal.aborted) {
    for (const queued of runs.all) progress.say(`${runLine(queued)}  ${oneLine(queued.url ?? "")}`);
  } else {
    await report();
    await followToEnd(runs, progress, signal);
    await report();
    process.exitCode = exitCodeFor(planned.map((_, index) => runs.all[index]?.outcome ?? null));
  }
  if (flags.json) printJson(runs.all);
}
