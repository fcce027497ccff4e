import {
  compilePattern,
  escapePattern,
  literalText,
  quote,
  replaceReferences,
  splitFlags,
  VARIABLE_NAME,
} from "../../job";
import { type Place, Refusal } from "../problem";
import type { Scope } from "../reading";
import { checkPattern } from "../values";

export const NO_JAVASCRIPT = "it runs JavaScript, and a job may not run code on a host.";

const EXPRESSION = /([\\$]?)\$\{([^$}]*)\}/g;
/** `${NAME || "default"}`, which is how a flow gives a parameter its default. */
const WITH_DEFAULT = /^([A-Za-z_]\w*)\s*(\|\||\?\?)\s*(?:"([^"\\]*)"|'([^'\\]*)'|(\d+(?:\.\d+)?|true|false))$/;

/** A reference to `name`, unless the job already gives that name another default. */
function referenceWithDefault(
  name: string,
  value: string,
  { reading, bound, files }: Scope,
  evenIfEmpty = false,
): string {
  const file = files.at(-1) ?? "";
  const taken = reading.vars.get(name);
  const given = reading.given && Object.hasOwn(reading.given, name) ? reading.given[name] : undefined;
  if (evenIfEmpty && (bound.get(name) ?? given ?? taken?.value) === "") return value;
  if (bound.has(name) || (taken && given !== undefined)) return `\${${name}}`;
  if (taken && taken.value !== value && (taken.inline || !files.includes(taken.file))) return value;
  if (!taken) reading.vars.set(name, { value, file, inline: true });
  return `\${${name}}`;
}

/** Turns Maestro's `${...}` into a job's own. Nothing is evaluated: more than a name and a default is refused. */
export function respellExpressions(text: string, scope: Scope, at: Place): string {
  return text.replace(EXPRESSION, (whole, before: string, inside: string) => {
    if (before === "\\") return literalText(whole.slice(1));
    const expression = inside.trim();
    const [, name, operator, ...defaults] = WITH_DEFAULT.exec(expression) ?? [];
    if (!name && !VARIABLE_NAME.test(expression))
      throw new Refusal(
        at,
        `${quote(`\${${inside}}`)} is not supported: ${NO_JAVASCRIPT} Pass the value with --var, as \${NAME}.`,
      );
    // In a job, a dollar straight before a reference would escape it.
    const dollar = before && referenceWithDefault("DOLLAR_SIGN", "$", scope);
    return (
      dollar + (name ? referenceWithDefault(name, defaults.join(""), scope, operator === "||") : `\${${expression}}`)
    );
  });
}

const SPECIAL = /[\\^$.*+?()[\]{}|]/;
const SURELY_A_PATTERN = /\\|\.[*+]|\(\?/;

function compiles(pattern: string): boolean {
  try {
    compilePattern(pattern);
    return true;
  } catch {
    return false;
  }
}

/** The text with its variables standing for plain words, unless a default shows that one holds a pattern. */
function sample(text: string, { reading }: Scope): string {
  return replaceReferences(text, (name) => (SURELY_A_PATTERN.test(reading.vars.get(name)?.value ?? "") ? ".*" : "x"));
}

/** Maestro takes a text that is no valid expression, such as "1) Start", as it stands. */
export function isPlain(text: string, scope: Scope): boolean {
  const sampled = sample(text, scope);
  return !SPECIAL.test(sampled) || (!SURELY_A_PATTERN.test(sampled) && !compiles(sampled));
}

function escapeAroundReferences(text: string): string {
  return text
    .split(/(\$\{[A-Za-z_]\w*\})/)
    .map((part, index) => (index % 2 ? part : escapePattern(part)))
    .join("");
}

/** A selector matches a whole text in any case, as an expression or else letter for letter, as "Sure?" does. */
export function wholePattern(text: string, scope: Scope, at: Place, prefix = ""): string {
  const { source } = splitFlags(text);
  const sampled = sample(source, scope);
  if (isPlain(text, scope)) return checkPattern(`(?i)^${prefix}${escapeAroundReferences(text)}$`, at);
  checkPattern(text, at);
  const matchesItself = SURELY_A_PATTERN.test(sampled) || !SPECIAL.test(sampled.replaceAll(".", ""));
  const spellings = matchesItself ? [source] : [source, escapeAroundReferences(source)];
  return checkPattern(`(?is)^${prefix}(?:${spellings.join("|")})$`, at);
}
