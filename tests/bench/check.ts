// What `truetap check` costs from a cold start: on jobs of growing length, and on files that it must refuse.
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { ROOT, tempFolder } from "../support/process";

const ROUNDS = 5;
const MEASURE = `data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))`;

const taps = (count: number): string => `steps:\n${"  - tap: { text: Start, expect: Pause }\n".repeat(count)}`;
const anchors = Array.from({ length: 30 }, (_, n) => `  - &a${n + 1} [${Array(9).fill(`*a${n}`).join(", ")}]`);
const FILES = {
  "1 step": taps(1),
  "2,000 steps": taps(2000),
  "20,000 steps": taps(20_000),
  "20 MB": taps(500_000),
  "an alias bomb": `steps:\n  - &a0 [home]\n${anchors.join("\n")}`,
};

const folder = tempFolder();
const file = join(folder, "job.yaml");
for (const [name, source] of Object.entries(FILES)) {
  await writeFile(file, source);
  const args = ["--import", MEASURE, join(ROOT, "apps/cli/dist/truetap.js"), "check", file];
  const results = [];
  while (results.length < ROUNDS) results.push(await execa(process.execPath, args, { reject: false }));
  const median = results.sort((a, b) => a.durationMs - b.durationMs)[Math.floor(ROUNDS / 2)];
  const peak = Math.max(...results.map(({ stdout }) => Number(stdout.split("\n").at(-1)) / 1024));
  const verdict = median?.exitCode === 0 ? "accepted" : "refused";
  console.log(`${name}: ${verdict} in ${median?.durationMs.toFixed(0)} ms, with at most ${peak.toFixed(0)} MB`);
}
await rm(folder, { recursive: true });
