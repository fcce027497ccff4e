import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { context, type Plugin } from "esbuild";
import { bundleOptions } from "./bundle";

// Serves the dashboard with pages that reload as they are edited, and restarts it when server code changes.
// It takes the server's flags. Each port builds into folders of its own, so several can run side by side.
const flags = process.argv.slice(2);
const port = flags.includes("--port") ? flags[flags.indexOf("--port") + 1] : "3000";
const outdir = `.next-server-${port}`;
const env = { ...process.env, TRUETAP_NEXT_DIR: `.next-${port}` };
let server: ChildProcess | undefined;

async function stopServer(): Promise<void> {
  if (server?.kill()) await once(server, "exit");
}

async function restart({ errors }: { errors: unknown[] }): Promise<void> {
  if (errors.length > 0) return;
  await stopServer();
  server = spawn(process.execPath, [`${outdir}/server.js`, "--dev", ...flags], { env, stdio: "inherit" });
}

const plugins: Plugin[] = [{ name: "restart", setup: (build) => build.onEnd(restart) }];
await (await context({ ...bundleOptions(outdir), plugins })).watch();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stopServer().then(() => process.exit()));
