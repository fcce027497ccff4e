import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { allSteps, formatProblem, type Job, type ReadOptions, readJob } from "../../src";

export function filesIn(folder: string): { file: string; text: string }[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".yaml"))
    .sort()
    .map((name) => ({ file: join(folder, name), text: readFileSync(join(folder, name), "utf8") }));
}

export const EXAMPLES = filesIn(join(import.meta.dirname, "../../../../examples"));

export function onDisk(file: string): ReadOptions {
  return { file, readFile: async (path) => readFileSync(path) };
}

export function withFiles(files: Record<string, string>): ReadOptions {
  return { file: "main.yaml", readFile: async (path) => files[path] ?? Promise.reject(new Error("no such file")) };
}

export async function jobOf(source: string | Uint8Array, options?: ReadOptions): Promise<Job> {
  const { job, problems } = await readJob(source, options);
  expect(problems).toEqual([]);
  return job as Job;
}

/** The problems as `line:column message`, one on each line. */
export async function refusalOf(source: string | Uint8Array, options?: ReadOptions): Promise<string> {
  const { job, problems } = await readJob(source, options);
  expect(job).toBeNull();
  return problems.map((problem) => formatProblem(problem)).join("\n");
}

export function typedBy(job: Job): string[] {
  return allSteps(job).flatMap((step) => (step.action === "type" ? step.args.text : []));
}
