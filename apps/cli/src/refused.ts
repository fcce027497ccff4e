import { getSystemErrorMap } from "node:util";

/** Bad usage or input. The command prints the message alone and exits 2. */
export class Refused extends Error {}

/** An error in a few words, such as "no such file or directory". */
export function reasonOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return (
    getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ??
    error.message.trim().split("\n")[0] ??
    ""
  );
}
