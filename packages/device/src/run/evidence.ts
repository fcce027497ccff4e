import { createHash } from "node:crypto";
import type { Clock } from "@truetap/protocol";
import type { Sight } from "../actions/sight";
import { storedTree } from "../screen/look";
import { type Frame, loadSharp } from "../screen/pixels";
import type { Screen } from "../screen/screen";
import type { Journal } from "./journal";

export interface EvidenceSink {
  put(hash: string, bytes: Buffer, type: "image/webp" | "application/json"): Promise<void>;
}

export interface Picture {
  hash: string;
  webp: Buffer;
}

function hashOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Keeps screenshots and trees. Encoding and storing happen off the step's path, and only for what changed. */
export class EvidenceKeeper {
  private tail: Promise<unknown> = Promise.resolve();
  private latest: { png: Buffer; picture: Promise<Picture> } | null = null;
  private latestTree: string | null = null;

  constructor(
    private readonly sink: EvidenceSink | undefined,
    private readonly journal: Journal,
    private readonly sight: Sight,
    private readonly clock: Clock,
  ) {}

  /** Starts the screenshot that `keep` will want, and loads the encoder, while the phone is busy with a read. */
  prepare(): void {
    if (!this.sink) return;
    void this.sight.currentFrame();
    loadSharp().catch(() => {});
  }

  /** Resolves once the screenshot is taken. */
  async keep(step: number, moment: "before" | "after", write: number | null): Promise<void> {
    if (!this.sink) return;
    const screen = this.sight.reads.at(-1)?.screen ?? null;
    const sized = screen ?? this.sight.last;
    const size = sized && { width: sized.bounds.width, height: sized.bounds.height };
    const taken = this.sight.currentFrame();
    this.tail = this.tail.then(async () => {
      const frame = await taken;
      // Evidence that cannot be kept is shown as missing. It never fails a step.
      const picture = frame && (await this.picture(frame).catch(() => null));
      const tree = screen && (await this.tree(screen).catch(() => null));
      const capturedAt = frame?.capturedAt ?? this.clock.now();
      await this.journal.emit({
        type: "evidence",
        step,
        moment,
        write,
        capturedAt,
        screenshot: picture?.hash ?? null,
        tree,
        size,
      });
    });
    await taken;
  }

  picture(frame: Frame): Promise<Picture> {
    if (this.latest?.png.equals(frame.png)) return this.latest.picture;
    const picture = frame.toWebp(this.sight.last?.bounds ?? null).then(async (webp) => {
      const hash = hashOf(webp);
      await this.sink?.put(hash, webp, "image/webp");
      return { hash, webp };
    });
    this.latest = { png: frame.png, picture };
    return picture;
  }

  async flush(): Promise<void> {
    await this.tail;
  }

  private async tree(screen: Screen): Promise<string> {
    const bytes = Buffer.from(JSON.stringify(this.journal.mask(storedTree(screen.root))));
    const hash = hashOf(bytes);
    if (hash !== this.latestTree) await this.sink?.put(hash, bytes, "application/json");
    this.latestTree = hash;
    return hash;
  }
}
