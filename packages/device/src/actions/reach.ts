import { type Direction, describeTarget, type Point, type Position, type Rect, type Target } from "@truetap/protocol";
import { type Choice, choose, type Purpose } from "../screen/choose";
import { isOpenRow } from "../screen/controls";
import { describeNode, nearest, whereIs } from "../screen/describe";
import { holds } from "../screen/geometry";
import { findCandidates } from "../screen/match";
import { isControl, nameOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { mainScroller, mayHideMore, OPPOSITE, planScroll, planToClear } from "../screen/scrolling";
import { isSpringBoard, shownIcons } from "../screen/springboard";
import { closest, type UiNode } from "../screen/tree";
import type { StepContext } from "./context";
import { dragContent } from "./drag";
import { requireUnlocked } from "./lock";
import { type Shortfall, Unproven } from "./proof";
import { isLoading, steadyScreen } from "./steady";

/** A target may still be on its way, and two screens overlap in a transition. */
const PATIENCE_MS = 1200;
const DRAGS_MAX = 100;
const LISTED_MAX = 8;

export interface Aim {
  screen: Screen;
  node: UiNode;
  /** The part of it that a finger can reach. */
  clear: Rect;
}

export interface ReachOptions {
  purpose: Purpose;
  /** When to scroll both ways for a target that the tree does not hold. */
  search: "at_once" | "after_waiting" | false;
  /** The way to search first. */
  direction?: Direction;
}

/** A point of the screen, or of `area`. One outside the screen is refused, since the runner takes any point. */
export function pointOf(screen: Screen, [x, y]: Position, area: Rect = screen.bounds): Point {
  const along = (value: number | string, size: number): number =>
    typeof value === "number" ? value : Math.min(size - 1, (Number.parseFloat(value) / 100) * size);
  const { width, height } = screen.bounds;
  // A swipe may start on the far edge itself.
  const inside = (at: number, size: number): number => (at === size ? size - 1 : at);
  const point = { x: inside(area.x + along(x, area.width), width), y: inside(area.y + along(y, area.height), height) };
  if (holds(screen.bounds, point)) return point;
  const mayBePixels = point.x >= 0 && point.y >= 0 && point.x < width * 3 && point.y < height * 3;
  throw new Unproven({
    verdict: "failed",
    cause: "off_screen",
    summary: `is off screen: the screen is ${width}x${height} points${mayBePixels ? ", and these look like pixels" : ""}`,
    expected: `a point within ${width}x${height} points`,
    saw: `(${point.x}, ${point.y}) is outside the screen`,
    next: "give points, not pixels: divide a screenshot's pixels by the screen's scale, 2 or 3",
  });
}

/** Finds a target and scrolls it clear. Its drags claim nothing: one that moves nothing has found the end of the list. */
class Reach {
  private drags = 0;
  private moved = false;
  private stuck = false;
  private searched = false;

  constructor(
    private readonly step: StepContext,
    private readonly target: Target,
    private readonly options: ReachOptions,
  ) {}

  async run(): Promise<Aim> {
    const { step } = this;
    let waitingSince = step.now();
    for (;;) {
      step.checkRun();
      const waitedMs = step.now() - waitingSince;
      const [screen, choice] = await this.look();
      const dragsBefore = this.drags;
      const aim = await this.approach(screen, choice, waitedMs);
      if (aim) return aim;
      if (this.drags > dragsBefore) {
        // Scrolling is work, not waiting, so it does not use up the step's time-out.
        waitingSince = step.now() - waitedMs;
        continue;
      }
      const hopeless = choice.kind === "several" && waitedMs >= PATIENCE_MS;
      if (hopeless || waitedMs >= step.timeoutMs) throw await this.failure(screen, choice);
      step.log("wait", `waiting for ${describeTarget(this.target)}`);
      await step.clock.sleep(Math.min(250, 50 + waitedMs / 8));
      await step.sight.read();
    }
  }

  private async look(): Promise<[Screen, Choice]> {
    const { sight } = this.step;
    const { screen } = await steadyScreen(this.step);
    const choice = choose(screen, this.target, this.options.purpose);
    if (choice.kind === "none") return [screen, choice];
    const plain = choice.kind === "one" && choice.placement.state === "shown" && this.target.index === undefined;
    if (plain && this.options.purpose === "press" && isOpenRow(screen, choice.node)) return [screen, choice];
    if (plain && (await sight.vouchesFor(screen, choice.node))) return [screen, choice];
    const seen = await sight.withVisibility(screen);
    return [seen, choose(seen, this.target, this.options.purpose)];
  }

  /** Gives the aim if the target is clear, and otherwise scrolls if that could help. */
  private async approach(screen: Screen, choice: Choice, waitedMs: number): Promise<Aim | null> {
    if (choice.kind === "several") return null;
    if (choice.kind === "none") {
      const patience = this.options.search === "at_once" ? 0 : isLoading(screen) ? this.step.timeoutMs : PATIENCE_MS;
      if (this.options.search && !this.searched && waitedMs >= Math.min(patience, this.step.timeoutMs))
        await this.search(screen);
      return null;
    }
    const { node, placement } = choice;
    const shown = placement.state === "shown";
    const behindPopup =
      screen.popup !== null &&
      !shown &&
      ("by" in placement ? placement.by === "popup" : node.order < screen.popup.order);
    if (!(shown && placement.comfortable) && !behindPopup && !this.stuck && this.drags < 2 * DRAGS_MAX) {
      const scroll = planToClear(screen, node, placement.rect);
      if (scroll) {
        this.step.log("note", `scrolling ${scroll.direction} to clear it`);
        this.drags++;
        this.stuck = (await dragContent(this.step, screen, scroll)).proof === null;
        this.moved ||= !this.stuck;
        return null;
      }
    }
    return shown && (this.options.purpose === "see" || isEnabled(node))
      ? { screen, node, clear: placement.clear }
      : null;
  }

  private async search(start: Screen): Promise<void> {
    const paged = isSpringBoard(start) && shownIcons(start).length > 0;
    if (!paged && !mayHideMore(start) && this.options.search !== "at_once") return;
    this.searched = true;
    const first = this.options.direction ?? (paged ? "right" : "down");
    let screen = start;
    for (const direction of [first, OPPOSITE[first]])
      for (let drags = 0; drags < DRAGS_MAX * (direction === first ? 1 : 2); drags++) {
        const scroll = planScroll(screen, screen.viewport(paged ? null : mainScroller(screen)), direction);
        if (!scroll) return;
        this.step.log("note", `searching ${direction}`);
        this.drags++;
        const { proof } = await dragContent(this.step, screen, scroll);
        screen = proof?.screen ?? (await this.step.sight.current());
        this.moved ||= proof !== null;
        if (choose(screen, this.target, this.options.purpose).kind !== "none") return;
        if (!proof) break;
      }
  }

  private async failure(screen: Screen, choice: Choice): Promise<Unproven> {
    await requireUnlocked(this.step, screen);
    const suspect = this.drags > 0 && (!this.moved || this.stuck) ? "search" : undefined;
    return new Unproven({
      verdict: "failed",
      expected: `one ${describeTarget(this.target)}, clear to use`,
      suspect,
      ...this.explain(screen, choice),
    });
  }

  private explain(screen: Screen, choice: Choice): Pick<Shortfall, "cause" | "summary" | "saw" | "next"> {
    if (choice.kind === "several") {
      const { length } = choice.candidates;
      const listed = choice.candidates
        .slice(0, LISTED_MAX)
        .map(({ node }, index) => `[${index}] ${describeNode(node, nameOf(node))}`);
      const saw = `${length} equal candidates: ${listed.join(", ")}${length > LISTED_MAX ? ", and more" : ""}`;
      return {
        cause: "ambiguous",
        summary: `found ${saw}`,
        saw,
        next: "add an index, a type or a position such as below",
      };
    }
    if (choice.kind === "none") {
      const [other] = findCandidates(screen, this.target);
      const kind = this.options.purpose === "type" ? "field" : "switch";
      const saw =
        choice.count > 0
          ? `only ${choice.count} match, and an index counts from 0`
          : other
            ? `${whereIs(screen, other)}, but it has no ${kind}`
            : `nothing matches${this.moved ? ", after scrolling both ways" : ""}; ${nearest(screen, this.target)}`;
      return {
        cause: "not_found",
        summary: `found no target: ${saw}`,
        saw,
        next: "check the spelling against the tree, and that the earlier steps lead to this screen",
      };
    }
    const saw = whereIs(screen, choice);
    const { placement } = choice;
    if (placement.state === "shown")
      return {
        cause: "disabled",
        summary: "found its target disabled",
        saw: `${saw}, disabled`,
        next: "do first whatever enables it",
      };
    const by = screen.popup ? "popup" : placement.state === "covered" ? placement.by : "bar";
    const next = {
      popup: "answer it first, with an alert or dismiss_popup step",
      keyboard: "add a hide_keyboard step first",
      bar: "scrolling did not bring it clear; look at the screenshot",
    }[by];
    return {
      cause: placement.state === "off_screen" && !screen.popup ? "off_screen" : "covered",
      summary: `could not reach its target: ${saw}`,
      saw,
      next,
    };
  }
}

function isEnabled(node: UiNode): boolean {
  return node.enabled && (closest(node, isControl)?.enabled ?? true);
}

/** Waits until the target is the one match, holding still and clear to use. Throws when it never is. */
export async function reach(step: StepContext, target: Target, options: ReachOptions): Promise<Aim> {
  step.target = null;
  const aim = await new Reach(step, target, options).run();
  step.target = aim.node.rect;
  return aim;
}
