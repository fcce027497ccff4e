import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { getTableName } from "drizzle-orm";
import { TRANSIENT_TABLES } from "../src/schema/transient";

// Writes the next migration.
const options = ["--dialect=postgresql", "--casing=snake_case", "--schema=src/schema/index.ts", "--out=migrations"];
execFileSync("drizzle-kit", ["generate", ...options, "--name=schema"], { stdio: "inherit" });

// Drizzle's schema has no word for an unlogged table.
const createsTransient = new RegExp(`CREATE TABLE (?="(${TRANSIENT_TABLES.map(getTableName).join("|")})")`, "g");
const names = readdirSync("migrations").filter((name) => name.endsWith(".sql"));
for (const path of names.map((name) => `migrations/${name}`))
  writeFileSync(path, readFileSync(path, "utf8").replace(createsTransient, "CREATE UNLOGGED TABLE "));

// The server imports this file, so that a bundle carries its migrations inside it.
const migrations = names
  .sort()
  .map((name) => ({ name, statements: readFileSync(`migrations/${name}`, "utf8").split("--> statement-breakpoint") }));
writeFileSync("migrations/bundle.json", `${JSON.stringify(migrations, null, 2)}\n`);
