import { quote, type StepArgs } from "@truetap/protocol";
import { itemsOf, replacedBetween, withoutDigits } from "../screen/changes";
import { centre } from "../screen/geometry";
import { isSpinner, nameOf } from "../screen/roles";
import type { Screen } from "../screen/screen";
import { closest, type UiNode } from "../screen/tree";
import { drag, tap } from "../wda/gestures";
import type { StepContext } from "./context";
import { type Proof, Unproven } from "./proof";
import { steadyScreen } from "./steady";
import { planProof, touch } from "./touch";
import { contradicted, write } from "./write";

/** These sit where a back button does, and do something else. */
const NOT_BACK =
  /^(Edit|Cancel|Done|Close|Add|Menu|More|Select|Delete|Clear|Save|Filter|Sort|Profile|Account|(Show |Toggle )?Sidebar)\b/i;

function backButton(screen: Screen): UiNode | null {
  const buttons = screen.nodes.filter((node) => node.type === "Button" && screen.shows(node));
  const leading = ({ rect }: UiNode): boolean => rect !== null && rect.x < screen.bounds.width / 8;
  const inBar = (node: UiNode): boolean => closest(node, ({ type }) => type === "NavigationBar") !== null;
  return (
    buttons.findLast(({ id }) => id === "BackButton") ??
    buttons.findLast((node) => inBar(node) && leading(node) && !NOT_BACK.test(node.label ?? "")) ??
    buttons.find(({ label }) => /^(Go )?Back$/i.test(label ?? "")) ??
    null
  );
}

function anotherScreen(before: Screen, now: Screen): boolean {
  if (now.appName !== before.appName || now.popup) return false;
  const { gone, fresh } = replacedBetween(before, now);
  const retitled = withoutDigits(now.title ?? "") !== withoutDigits(before.title ?? "");
  const mostlyGone = gone.filter(({ node }) => !isSpinner(node)).length > Math.max(1, itemsOf(before).length / 2);
  return fresh.length > 0 && (mostlyGone || (retitled && gone.length > 1));
}

/** One gesture only: after a back that lands late, a second would go two screens. */
export async function back(step: StepContext, args: StepArgs["back"]): Promise<Proof> {
  const screen = await step.sight.withVisibility((await steadyScreen(step)).screen);
  const expected = "the previous screen";
  if (screen.popup) {
    const saw = `${quote(nameOf(screen.popup) ?? "a popup")} is in front`;
    throw new Unproven({
      verdict: "failed",
      cause: "covered",
      summary: `could not go back: ${saw}`,
      expected,
      saw,
      next: "answer it first, with an alert or dismiss_popup step",
    });
  }
  const button = backButton(screen);
  const { width, height } = screen.bounds;
  const y = Math.min(height / 2, (screen.keyboard?.y ?? height) - 40);
  step.target = button?.rect ?? null;
  const gesture = button?.rect ? tap(centre(button.rect)) : drag({ x: 0, y }, { x: width * 0.8, y });
  const plan = await planProof(step, args);
  if (plan.checks.length > 0) return touch(step, gesture, { screen, target: button }, plan);

  let seen = 0;
  const written = await write(step, gesture, {
    undecided: () => seen > 0,
    async read() {
      const now = await step.sight.tryRead();
      seen = now && anotherScreen(screen, now) ? seen + 1 : 0;
      step.log("read", seen > 0 ? "another screen shows" : "the same screen shows");
      // An edge swipe that is let go too soon shows the previous screen, and springs back.
      const rested = seen >= 2 && (await steadyScreen(step)).screen;
      return rested && anotherScreen(screen, rested) ? rested : null;
    },
  });
  if (written.proof)
    return {
      witness: written.proof.title ? `the screen changed to ${quote(written.proof.title)}` : "another screen shows",
    };
  throw await contradicted(step, written, {
    cause: "no_effect",
    summary: "stayed on the same screen",
    expected,
    saw: step.sight.last?.popup ? "a popup opened over the same screen" : "the same screen shows",
    next: button
      ? "look at the after screenshot"
      : "this screen has no back button and takes no edge swipe; tap its own control",
    suspect: "write",
  });
}
