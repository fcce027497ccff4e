import { type Direction, describeTarget, type Rect, type Target } from "@truetap/protocol";
import { type Choice, choose, type Purpose } from "../screen/choose";
import { isOpenRow } from "../screen/controls";
import { matchesLoosely } from "../screen/match";
import { isControl } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { mayHideMore, mayRecycle } from "../screen/scrolling";
import { closest, type UiNode } from "../screen/tree";
import type { StepContext } from "./context";
import { ListSearch } from "./list-search";
import { requireUnlocked } from "./lock";
import { Unproven } from "./proof";
import { isLoading, steadyScreen } from "./steady";
import { explainUnreached } from "./unreached";

/** A target may still be on its way, and two screens overlap in a transition. */
const PATIENCE_MS = 1200;
const SEARCHES_MAX = 3;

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

/** Finds a target and scrolls it clear. */
class Reach {
  private readonly list: ListSearch;
  private searches = 0;
  private soughtExact = false;

  constructor(
    private readonly step: StepContext,
    private readonly target: Target,
    private readonly options: ReachOptions,
  ) {
    this.list = new ListSearch(step);
  }

  async run(): Promise<Aim> {
    const { step } = this;
    let waitingSince = step.now();
    for (;;) {
      step.checkRun();
      const waitedMs = step.now() - waitingSince;
      const [screen, choice] = await this.look();
      const dragsBefore = this.list.drags;
      const aim = await this.approach(screen, choice, waitedMs);
      if (aim) return aim;
      if (this.list.drags > dragsBefore) {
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
    const { search, purpose } = this.options;
    if (choice.kind === "none") {
      const patience = search === "at_once" ? 0 : isLoading(screen) ? this.step.timeoutMs : PATIENCE_MS;
      const due = search && this.searches < SEARCHES_MAX && waitedMs >= Math.min(patience, this.step.timeoutMs);
      if (due && (search === "at_once" || mayHideMore(screen))) {
        // One that was found can be lost again, when the list coasts on.
        this.searches = (await this.search(screen, false)) ? this.searches + 1 : SEARCHES_MAX;
      }
      return null;
    }
    // "Wi-Fi Calling" shows, and "Wi-Fi" may be among the rows that the list has not loaded.
    if (search && !this.soughtExact && this.isLoose(screen) && mayRecycle(screen)) {
      this.soughtExact = true;
      await this.search(screen, true);
      return null;
    }
    if (choice.kind === "several") return null;
    const { node, placement } = choice;
    const shown = placement.state === "shown";
    const behindPopup =
      screen.popup !== null &&
      !shown &&
      ("by" in placement ? placement.by === "popup" : node.order < screen.popup.order);
    if (!(shown && placement.comfortable) && !behindPopup && (await this.list.clear(screen, node, placement.rect)))
      return null;
    return shown && (purpose === "see" || isEnabled(node)) ? { screen, node, clear: placement.clear } : null;
  }

  private isLoose(screen: Screen): boolean {
    return this.target.match === undefined && this.target.index === undefined && matchesLoosely(screen, this.target);
  }

  private search(start: Screen, exact: boolean): Promise<boolean> {
    const found = (screen: Screen): boolean =>
      choose(screen, this.target, this.options.purpose).kind !== "none" && !(exact && this.isLoose(screen));
    return this.list.search(start, found, this.options.direction);
  }

  private async failure(screen: Screen, choice: Choice): Promise<Unproven> {
    await requireUnlocked(this.step, screen);
    const { drags, moved, stuck } = this.list;
    return new Unproven({
      verdict: "failed",
      expected: `one ${describeTarget(this.target)}, clear to use`,
      suspect: drags > 0 && (!moved || stuck) ? "search" : undefined,
      ...explainUnreached(screen, choice, { target: this.target, purpose: this.options.purpose, scrolled: moved }),
    });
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
