import { join } from "node:path";

/** Whether tests that need `what` can run. When they cannot it says why, or throws under TRUETAP_NO_SKIPS. */
export function needs(what: string, found: unknown, remedy: string): boolean {
  if (found) return true;
  const message = `${what} is missing: ${remedy}`;
  if (process.env.TRUETAP_NO_SKIPS) throw new Error(message);
  process.stderr.write(`Skipping tests. ${message}\n`);
  return false;
}

export function hasCorpus(): boolean {
  return needs("The corpus of real captures", process.env.TRUETAP_CORPUS, "set TRUETAP_CORPUS to its folder");
}

export function corpusPath(...parts: string[]): string {
  return join(process.env.TRUETAP_CORPUS ?? "", ...parts);
}
