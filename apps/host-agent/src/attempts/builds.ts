import { createHash } from "node:crypto";
import type { BuildRef } from "@truetap/protocol";
import type { Context } from "../context";
import { listWhole } from "../disk";
import { Refused } from "../refused";
import { retryDelayMs } from "../waiting";

const FOLDER = "builds";
const CACHE_MAX_BYTES = 8 * 1024 ** 3;
const DOWNLOAD_TRIES = 6;

async function* checked(chunks: AsyncIterable<Uint8Array>, sha256: string): AsyncIterable<Uint8Array> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest("hex") !== sha256) throw new Refused("its bytes are not those that were uploaded");
}

/** App builds from the dashboard, kept by hash and downloaded once however many phones want them. */
export class Builds {
  private readonly downloads = new Map<string, Promise<void>>();

  constructor(
    private readonly context: Context,
    private readonly inUse: () => BuildRef[],
    private readonly stopped: AbortSignal,
  ) {}

  async recover(): Promise<void> {
    await listWhole(this.context.disk, FOLDER);
  }

  /** The path of the build on this Mac. */
  async fetch(build: BuildRef): Promise<string> {
    const name = `${build.sha256}.ipa`;
    const download = this.downloads.get(name) ?? this.download(build, name).finally(() => this.downloads.delete(name));
    this.downloads.set(name, download);
    await download;
    return this.context.disk.locate(`${FOLDER}/${name}`);
  }

  private async download(build: BuildRef, name: string): Promise<void> {
    const { clock, dashboard, disk, random } = this.context;
    const kept = await disk.list(FOLDER);
    if (kept.some((entry) => entry.name === name)) return;

    let bytes = kept.reduce((sum, entry) => sum + entry.bytes, 0);
    for (const entry of kept) {
      if (bytes <= CACHE_MAX_BYTES || this.inUse().some(({ sha256 }) => entry.name.startsWith(sha256))) continue;
      await disk.remove(`${FOLDER}/${entry.name}`);
      bytes -= entry.bytes;
    }

    for (let tries = 1; ; tries++) {
      try {
        return await disk.write(`${FOLDER}/${name}`, checked(dashboard.getBuild(build.id, this.stopped), build.sha256));
      } catch (error) {
        if (error instanceof Refused || tries === DOWNLOAD_TRIES || this.stopped.aborted) throw error;
        await clock.sleep(retryDelayMs(tries, random), this.stopped);
      }
    }
  }
}
