import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";

const SIGNATURE_DIR = "_CodeSignature";
const SEAL_FILE = join(SIGNATURE_DIR, "Seal.json");

const Seal = z.object({ team: z.string(), files: z.array(z.string()) });

/** Stands in for a code signature: it names the team, and breaks when a file is added or removed. */
export function seal(appPath: string, team: string): void {
  mkdirSync(join(appPath, SIGNATURE_DIR), { recursive: true });
  writeFileSync(join(appPath, SEAL_FILE), JSON.stringify({ team, files: filesOf(appPath) }));
}

/** Null for an app that this Mac did not sign. */
export function readSeal(appPath: string): { team: string; intact: boolean } | null {
  if (!existsSync(join(appPath, SEAL_FILE))) return null;
  const { team, files } = Seal.parse(JSON.parse(readFileSync(join(appPath, SEAL_FILE), "utf8")));
  return { team, intact: files.join("\n") === filesOf(appPath).join("\n") };
}

function filesOf(appPath: string): string[] {
  return readdirSync(appPath, { recursive: true, encoding: "utf8" })
    .filter((path) => !path.startsWith(SIGNATURE_DIR))
    .sort();
}
