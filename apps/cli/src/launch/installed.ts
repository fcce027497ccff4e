import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Refused } from "../refused";

/** A file of this installation. The checkout and the package have one layout, with this code in apps/cli/dist. */
export function installed(path: string): string {
  const file = fileURLToPath(new URL(`../../../${path}`, import.meta.url));
  if (existsSync(file)) return file;
  throw new Refused(`${file} is missing. In a checkout run "npm run build"; otherwise install Truetap again.`);
}
