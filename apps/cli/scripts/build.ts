import { rm } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: { truetap: "src/main.ts" },
  outdir: "dist",
  bundle: true,
  // Each command loads only its own chunk, so `check` never pays for the virtual iPhone.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  external: ["sharp"],
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
});
