import { createHash } from "node:crypto";

/** Upper-case hex that is the same for the same seed at every start. */
export function stableHex(seed: string, digits: number): string {
  return createHash("sha256").update(seed).digest("hex").slice(0, digits).toUpperCase();
}

export function stableUuid(seed: string): string {
  return stableHex(seed, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
