import type { Direction, Rect } from "@truetap/protocol";
import type { Screen } from "../screen/screen";
import { isPaged, mainScroller, OPPOSITE, planScroll, planToClear, type Scroll, shortened } from "../screen/scrolling";
import type { UiNode } from "../screen/tree";
import type { StepContext } from "./context";
import { dragContent, type Moved } from "./drag";

/** One way, and then twice as many back. */
const SEARCH_DRAGS_MAX = 100;
const CLEARING_DRAGS_MAX = 200;
const PASSES_MAX = 4;

/** Scrolls for one target. Its drags claim nothing: one that moves nothing has found the end of the list. */
export class ListSearch {
  drags = 0;
  moved = false;
  /** A drag that should have brought the target nearer moved nothing. */
  stuck = false;
  /** How many times as far as the finger the content goes, since a list coasts. */
  private gain = 1;

  constructor(private readonly step: StepContext) {}

  /** Drags `rect`, where `node` is, towards the middle of its list. False when there is no way to. */
  async clear(screen: Screen, node: UiNode, rect: Rect): Promise<boolean> {
    const scroll = !this.stuck && this.drags < CLEARING_DRAGS_MAX && planToClear(screen, node, rect);
    if (!scroll) return false;
    this.step.log("note", `scrolling ${scroll.direction} to clear it`);
    this.stuck = (await this.drag(screen, scroll)) === null;
    return true;
  }

  /** Goes to one end of the list and then the other, until `found`. A pass that may have leapt over rows is made again. */
  async search(start: Screen, found: (screen: Screen) => boolean, first?: Direction): Promise<boolean> {
    const paged = isPaged(start);
    let direction = first ?? (paged ? "right" : "down");
    let [screen, leapt] = [start, false];
    for (let pass = 0; pass < 2 || (leapt && pass < PASSES_MAX); pass++, direction = OPPOSITE[direction]) {
      leapt = false;
      for (let drags = 0; drags < SEARCH_DRAGS_MAX * Math.min(2, pass + 1); drags++) {
        const scroll = planScroll(screen, screen.viewport(paged ? null : mainScroller(screen)), direction);
        if (!scroll) return false;
        this.step.log("note", `searching ${direction}`);
        const gain = this.gain;
        const moved = await this.drag(screen, scroll);
        screen = moved?.screen ?? (await this.step.sight.current());
        if (found(screen)) return true;
        if (!moved) break;
        leapt ||= moved.points === null && this.gain > gain;
      }
    }
    return false;
  }

  private async drag(screen: Screen, planned: Scroll): Promise<Moved | null> {
    // A page turns only for a long drag.
    const coasts = planned.from.x === planned.to.x;
    const scroll = coasts ? shortened(planned, this.gain) : planned;
    this.drags++;
    const { proof } = await dragContent(this.step, screen, scroll);
    this.moved ||= proof !== null;
    if (proof && coasts) {
      const measured = proof.points === null ? this.gain * 2 : proof.points / Math.abs(scroll.to.y - scroll.from.y);
      this.gain = Math.max(this.gain, measured);
    }
    return proof;
  }
}
