import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { VirtualIphone } from "@truetap/virtual-iphone";
import { execa, type Options } from "execa";
import { onTestFinished } from "vitest";

const BIN = fileURLToPath(new URL("../../dist/truetap-agent.js", import.meta.url));

export async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), "truetap-agent-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** The built command, in `folder`, which is also its home. */
export function truetapAgent(folder: string, args: string[], { env, ipc }: Pick<Options, "env" | "ipc"> = {}) {
  const child = execa(process.execPath, [BIN, ...args], {
    cwd: folder,
    extendEnv: false,
    env: { HOME: folder, ...env },
    ipc,
    serialization: "json",
    reject: false,
    forceKillAfterDelay: false,
  });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
  });
  return child;
}

/** Resolves once the stream has carried these words. */
export function says(stream: NodeJS.ReadableStream, words: string) {
  let said = "";
  return new Promise<void>((resolve) =>
    stream.on("data", (chunk) => {
      said += chunk;
      if (said.includes(words)) resolve();
    }),
  );
}

export async function servedIphone() {
  const iphone = new VirtualIphone({ screenshots: "blocks", scale: 1 });
  const served = await iphone.listen();
  onTestFinished(() => served.close());
  return { iphone, ...served };
}
