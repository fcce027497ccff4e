import { fold } from "./text";
import type { UiNode } from "./tree";

/** A snapshot cuts a value here, with no marker. */
export const VALUE_CUT_AT = 512;
export const BULLET = "•";

const segmenter = new Intl.Segmenter();

/** What a backspace deletes one of. */
export function characters(text: string): string[] {
  return [...segmenter.segment(text)].map(({ segment }) => segment);
}

/** A field's value, with a placeholder taken as empty. Where the tree names no placeholder, it cannot be told from text. */
export function contentOf({ value, placeholder, type }: UiNode): string {
  if (value === null || value === placeholder) return "";
  // A secure field never shows its own text, so clear text in one is its placeholder.
  return type === "SecureTextField" && !value.includes(BULLET) ? "" : value;
}

/** How `text` reads in that field. */
export function shownAs(field: UiNode, text: string): string {
  return field.type === "SecureTextField" ? BULLET.repeat(characters(text).length) : text;
}

export function looksCut(value: string): boolean {
  return (
    value.length === VALUE_CUT_AT ||
    [...value].length === VALUE_CUT_AT ||
    Math.abs(Buffer.byteLength(value) - VALUE_CUT_AT + 1.5) < 2
  );
}

/** Web fields swap spaces for no-break ones, and iOS wraps numbers in direction marks. Neither changes the text. */
function plain(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[\u200e\u200f\u202a-\u202e]/g, "")
    .replace(/[\u00a0\u202f]/g, " ")
    .replace(/\r\n?/g, "\n");
}

export function sameText(a: string, b: string): boolean {
  return plain(a) === plain(b);
}

const SEPARATOR = /(?<!^)-|[\s()./:,_\u2011-\u2013\p{Sc}]/gu;
/** Masks are for numbers and for codes in capitals. */
const MASKABLE = /^\+?[\p{Lu}\p{N}]*\d[\p{Lu}\p{N}]*$/u;
const GROUPED_NUMBER = /^\+?(?:[\s().-]*\d){7,}$/;

/** Whether `value` is `text` with only a mask's separators added, and perhaps its own country code. */
export function isMasked(value: string, text: string): boolean {
  const shown = plain(value).trimStart();
  // Separators that were typed could have been lost or doubled unseen, unless the mask has plainly put in its own.
  const regrouped = GROUPED_NUMBER.test(text) && shown.match(SEPARATOR)?.some((mark) => !text.includes(mark));
  if (!MASKABLE.test(text) && !regrouped) return false;
  // In "1.50" the point changes the number, while in a long one it only groups the digits.
  if (/^\p{Sc}?\s?[\d,]*\d[.,]\d{1,2}\s?\p{Sc}?$/u.test(shown) || /[.,:]$/.test(shown)) return false;
  const bare = (masked: string): string => masked.replace(SEPARATOR, "");
  return [shown, shown.replace(/^\+/, ""), shown.replace(/^\+\d{1,3}[\s(]/, "")].some(
    (form) => bare(form) === bare(text),
  );
}

/** Whether the phone rewrote the text on purpose, so that typing it again would end the same way. */
export function alteration(value: string, text: string): string | null {
  const dashed = (other: string): string => fold(other).replace(/-+/g, "-");
  if (value.toLowerCase() === text.toLowerCase()) return "automatic capitals";
  const smart = /[‘’“”–—…]/;
  return smart.test(value) && dashed(value) === dashed(text) ? "smart punctuation" : null;
}

/** Whether `value` is `before` with `text` put in at one place. */
export function isInserted(value: string, before: string, text: string): boolean {
  const [whole, old, added] = [plain(value), plain(before), plain(text)];
  if (whole.length !== old.length + added.length) return false;
  for (let at = whole.indexOf(added); at >= 0; at = whole.indexOf(added, at + 1))
    if (whole.slice(0, at) + whole.slice(at + added.length) === old) return true;
  return false;
}
