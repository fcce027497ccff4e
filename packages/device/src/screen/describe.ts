import { quote, type Target } from "@truetap/protocol";
import { centre } from "./geometry";
import type { Candidate } from "./match";
import { nameOf, shownValue } from "./roles";
import type { Screen } from "./screen";
import { fold, nearestTexts, respell } from "./text";
import type { UiNode } from "./tree";

const NEAREST_COUNT = 3;

/** A node as an error names it, such as `Button "Save" at (201, 480)`. */
export function describeNode({ type, rect, id }: UiNode, name: string | null): string {
  const at = rect && centre(rect);
  const called = name ?? id;
  return [
    type,
    called && JSON.stringify(called.slice(0, 80).toWellFormed()),
    at && `at (${Math.round(at.x)}, ${Math.round(at.y)})`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** All the texts that show, in order, with repeats of one label left out. */
export function screenText(screen: Screen): string {
  const texts = screen
    .texts()
    .filter((node) => screen.shows(node))
    .flatMap((node) => [node.label, shownValue(node)])
    .flatMap((text) => (text ? [respell(text)] : []));
  return texts.filter((text, index) => index === 0 || fold(text) !== fold(texts[index - 1] ?? "")).join(" ");
}

/** Names the texts on screen that are most like the target's. */
export function nearest(screen: Screen, target: Target): string {
  const asked = target.text ?? target.id ?? target.pattern ?? "";
  const nodes = screen.texts().filter((node) => screen.place(node).state !== "hidden");
  const texts = target.id ? screen.nodes.flatMap(({ id }) => id ?? []) : nodes.flatMap((node) => nameOf(node) ?? []);
  const near = nearestTexts(asked, texts, NEAREST_COUNT);
  return near.length > 0
    ? `the nearest ${target.id ? "ids" : "texts"} are ${near.map(quote).join(", ")}`
    : "the screen shows no text";
}

export function whereIs(screen: Screen, { node, placement }: Candidate): string {
  const named = describeNode({ ...node, rect: placement.rect }, nameOf(node));
  if (placement.state === "shown") return `${named} shows`;
  if (placement.state === "off_screen") return `${named} is off screen`;
  const popup = screen.popup && `the ${screen.popup.type.toLowerCase()} ${quote(nameOf(screen.popup) ?? "")}`;
  return `${named} is behind ${{ popup, keyboard: "the keyboard", bar: "a bar or another control" }[placement.by]}`;
}
