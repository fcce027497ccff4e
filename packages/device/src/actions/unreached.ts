import type { Target } from "@truetap/protocol";
import type { Choice, Purpose } from "../screen/choose";
import { describeNode, nearest, whereIs } from "../screen/describe";
import { findCandidates, matchesLoosely } from "../screen/match";
import { nameOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import type { Shortfall } from "./proof";

const LISTED_MAX = 8;

interface Sought {
  target: Target;
  purpose: Purpose;
  scrolled: boolean;
}

/** Why a target could not be used, and what to do about it. */
export function explainUnreached(
  screen: Screen,
  choice: Choice,
  sought: Sought,
): Pick<Shortfall, "cause" | "summary" | "saw" | "next"> {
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
    const [other] = matchesLoosely(screen, sought.target) ? [] : findCandidates(screen, sought.target);
    const kind = sought.purpose === "type" ? "field" : "switch";
    const saw =
      choice.count > 0
        ? `only ${choice.count} match, and an index counts from 0`
        : other
          ? `${whereIs(screen, other)}, but it has no ${kind}`
          : `nothing matches${sought.scrolled ? ", after scrolling both ways" : ""}; ${nearest(screen, sought.target)}`;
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
