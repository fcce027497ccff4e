import type { Variables } from "@truetap/protocol";

/** "USER=demo, LANG=de". */
export function describeVariables(vars: Variables): string {
  return Object.entries(vars)
    .map(([name, value]) => `${name}=${value}`)
    .join(", ");
}
