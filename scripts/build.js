// Installs what is missing, then builds. Plain JavaScript, since on a fresh clone nothing is installed yet.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function run(command, ...args) {
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1", NEXT_TELEMETRY_DISABLED: "1" };
  // Output goes to stderr, because `npm pack --json` and its like own stdout.
  const { status, error } = spawnSync(command, args, { stdio: ["ignore", 2, 2], env });
  if (error) console.error(`Cannot run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled =
  modifiedAt("node_modules/turbo") > 0 &&
  modifiedAt("node_modules/.package-lock.json") >= modifiedAt("package-lock.json");

// As `prepare`, this runs inside npm's own install.
if (!process.argv.includes("--no-install") && !isInstalled) {
  console.error("Installing dependencies");
  run("npm", "install", "--include=dev", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund");
}
run(process.execPath, "node_modules/turbo/bin/turbo", "run", "build", "--output-logs=new-only");
