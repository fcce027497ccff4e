// Packs the host agent alone, for a Mac that needs neither Next nor a database. Prints the tarball's path.
// Usage: npm run pack:agent [-- FOLDER]
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import root from "../package.json";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const CONTENTS = { "apps/host-agent/dist": "dist", LICENSE: "LICENSE", "docs/agent.md": "README.md" };

const { version, license, type, engines, dependencies } = root;
const manifest = {
  name: "truetap-agent",
  description: "Truetap's host agent, which serves a Mac's iPhones to a dashboard",
  ...{ version, license, type, engines },
  bin: { "truetap-agent": "dist/truetap-agent.js" },
  dependencies: { sharp: dependencies.sharp },
};

const destination = resolve(process.argv[2] ?? ".");
const folder = await mkdtemp(join(tmpdir(), "truetap-pack-"));
try {
  for (const [from, to] of Object.entries(CONTENTS)) await cp(join(ROOT, from), join(folder, to), { recursive: true });
  await writeFile(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  const { stdout } = await execa("npm", ["pack", "--loglevel=error", "--pack-destination", destination], {
    cwd: folder,
  });
  console.log(join(destination, stdout));
} finally {
  await rm(folder, { recursive: true });
}
