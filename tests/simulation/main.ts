import { parseArgs } from "node:util";
import { startPostgres } from "../support/postgres";
import { simulate } from "./simulate";

// npm run simulate                 seeds 1 to 1,000
// npm run simulate -- --seed 17    that seed alone, telling its whole story
const { values } = parseArgs({
  options: {
    seed: { type: "string" },
    from: { type: "string", default: "1" },
    to: { type: "string", default: "1000" },
  },
});
const [first, last] = [Number(values.seed ?? values.from), Number(values.seed ?? values.to)];
const postgres = await startPostgres({ settings: ["autovacuum=off"] });
const endings = new Map<string, number>();
const failed: number[] = [];

for (let seed = first; seed <= last; seed++) {
  const result = await simulate(seed, postgres, { print: values.seed ? console.log : undefined });
  for (const ending of result.endings) endings.set(ending, (endings.get(ending) ?? 0) + 1);
  console.log(`seed ${seed}: ${Math.round(result.seconds)} simulated s, ${result.fingerprint}`);
  for (const promise of result.broken) console.log(`  ${promise}`);
  if (result.broken.length > 0) failed.push(seed);
}
await postgres.stop();

console.table([...endings].sort(([, a], [, b]) => b - a).map(([ending, runs]) => ({ ending, runs })));
for (const seed of failed) console.log(`Seed ${seed} broke a promise. Replay it: npm run simulate -- --seed ${seed}`);
if (failed.length === 0) console.log(`Every promise held on seeds ${first} to ${last}.`);
process.exitCode = failed.length > 0 ? 1 : 0;
