import { type Job, readJob } from "@truetap/protocol";

/** A job as a file would give it, short forms and all. */
export async function parseJob(written: object): Promise<Job> {
  const { job, problems } = await readJob(JSON.stringify(written), {});
  if (!job) throw new Error(problems[0]?.message);
  return job;
}
