import { type Place, Refusal } from "./problem";
import type { DraftJob, Scope } from "./reading";
import type { Node } from "./tree";
import { readTruetapJob } from "./truetap/job";

/** Tells a file's format from its shape, and reads it. */
export function readDocuments([first]: Node[], scope: Scope, start: Place): DraftJob {
  if (!first) throw new Refusal(start, 'the file is empty. A job needs "steps". Example: steps: [home]');
  return readTruetapJob(first, scope);
}
