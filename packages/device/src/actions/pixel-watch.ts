import type { Rect, Size } from "@truetap/protocol";
import { area, grow, intersect } from "../screen/geometry";
import type { Frame } from "../screen/pixels";
import { Activity } from "./activity";
import type { StepContext } from "./context";

const FRAME_INTERVAL_MS = 350;

/** Follows the pixels after a write, for where the tree is blind. */
export class PixelWatch {
  readonly activity = new Activity();
  /** When the latest frame was asked for. */
  frameAt = Number.NEGATIVE_INFINITY;
  private readonly framesBefore: Promise<Frame | null>[];
  private previous: Frame | null = null;

  constructor(private readonly step: StepContext) {
    this.framesBefore = step.sight.frames;
  }

  /** Takes a frame, if one is due. None is until a transition has had time to show in the tree. */
  async sample(size: Size, watchedSince: number): Promise<void> {
    const at = this.step.now();
    if (at - Math.max(this.frameAt, watchedSince) < FRAME_INTERVAL_MS) return;
    this.previous ??= await this.learnFromBefore(size);
    // Without a frame from before the write, pixels can prove nothing.
    const frame = this.previous && (await this.step.sight.capture());
    if (!frame || !this.previous) return;
    this.activity.addCells(await frame.changedCells(this.previous, size), at);
    [this.previous, this.frameAt] = [frame, at];
  }

  /** Whether `place` looks other than it did before the write. */
  async differs(place: Rect, size: Size): Promise<boolean> {
    const [before, now] = await Promise.all([this.framesBefore.at(-1), this.step.sight.currentFrame()]);
    if (!before || !now || (await now.isBlack(size))) return false;
    // A cell on its edge may have changed with whatever lies beside it.
    const inside = (cell: Rect): boolean => area(intersect(cell, grow(place, 2))) === area(cell);
    return (await before.changedCells(now, size)).some(inside);
  }

  private async learnFromBefore(size: Size): Promise<Frame | null> {
    const [earlier, latest] = await Promise.all(this.framesBefore);
    if (earlier && latest) this.activity.addCells(await earlier.changedCells(latest, size), Number.NEGATIVE_INFINITY);
    for (const spot of this.activity.spots) spot.restless = true;
    return latest ?? earlier ?? null;
  }
}
