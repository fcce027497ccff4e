import { EXIT } from "@truetap/protocol";
import type { Check } from "./doctor";
import { print, printJson } from "./terminal";

const LAYER_WIDTH = "developer_mode".length;

function printCheck({ ok, layer, cause, message, remedy }: Check): void {
  const mark = ok === null ? "!" : ok ? "✓" : "✕";
  print(`  ${mark} ${layer.padEnd(LAYER_WIDTH)}  ${message}${cause ? ` (${cause})` : ""}`);
  if (remedy) print(`    ${"next".padStart(LAYER_WIDTH)}  ${remedy}`);
}

/** Prints each check as it ends. A phone is healthy only if its input was proven, whatever else passed. */
export async function reportChecks(source: AsyncIterable<Check>, { json }: { json?: boolean }): Promise<number> {
  const checks: Check[] = [];
  for await (const check of source) {
    if (!json && check.phone !== checks.at(-1)?.phone) print(check.phone ?? "This Mac");
    if (!json) printCheck(check);
    checks.push(check);
  }
  const fault = checks.find(({ ok, layer }) => ok === false || (layer === "input" && !ok));
  const { cause = null, remedy = null } = fault ?? {};
  if (json) printJson({ healthy: !fault, cause, message: fault?.message ?? null, remedy, checks });
  else print(fault ? `\nNot healthy: ${cause}.` : "\nHealthy.");
  return fault ? EXIT.failed : EXIT.passed;
}
