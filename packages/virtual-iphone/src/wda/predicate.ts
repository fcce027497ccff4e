import { attributeReader, type Element } from "./snapshot";

type Test = (element: Element) => boolean;

const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\[[cd]+\]|[=!<>]=?|&&|\|\||-?[\w.]+|\S/g;
const BOOLEANS: Record<string, string> = { true: "1", yes: "1", false: "0", no: "0" };

function likePattern(pattern: string): RegExp {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".");
  return new RegExp(`^${source}$`, "s");
}

const COMPARISONS: Record<string, (actual: string, wanted: string) => boolean> = {
  "=": (actual, wanted) => actual === wanted,
  "==": (actual, wanted) => actual === wanted,
  IN: (actual, wanted) => actual === wanted,
  "!=": (actual, wanted) => actual !== wanted,
  CONTAINS: (actual, wanted) => actual.includes(wanted),
  BEGINSWITH: (actual, wanted) => actual.startsWith(wanted),
  ENDSWITH: (actual, wanted) => actual.endsWith(wanted),
  LIKE: (actual, wanted) => likePattern(wanted).test(actual),
  MATCHES: (actual, wanted) => new RegExp(`^(?:${wanted})$`, "s").test(actual),
};

/** The part of NSPredicate that locators use: comparisons of an attribute with a literal, joined by AND, OR and NOT. */
export function parsePredicate(source: string): Test {
  const tokens = source.match(TOKEN) ?? [];
  const refuse = (): never => {
    throw new Error(`Unable to parse the format string "${source}"`);
  };
  const next = (): string => tokens.shift() ?? refuse();
  const accept = (...words: string[]): boolean => words.includes(tokens[0]?.toUpperCase() ?? "") && !!next();

  const literal = (): string => {
    const token = next();
    return /^["']./s.test(token)
      ? token.slice(1, -1).replace(/\\(.)/g, "$1")
      : (BOOLEANS[token.toLowerCase()] ?? token);
  };
  const literals = (): string[] => {
    if (!accept("{")) return [literal()];
    const list = [literal()];
    while (accept(",")) list.push(literal());
    return accept("}") ? list : refuse();
  };
  const comparison = (): Test => {
    const read = attributeReader(next());
    const compare = COMPARISONS[next().toUpperCase()] ?? refuse();
    const fold = accept("[C]", "[CD]") ? (text: string) => text.toLowerCase() : (text: string) => text;
    const wanted = literals().map(fold);
    return (element) => {
      const value = read(element);
      const actual = fold(String(typeof value === "boolean" ? Number(value) : (value ?? "")));
      return wanted.some((each) => compare(actual, each));
    };
  };
  const term = (): Test => {
    if (accept("NOT", "!")) {
      const inner = term();
      return (element) => !inner(element);
    }
    if (!accept("(")) return comparison();
    const inner = anyOf();
    return accept(")") ? inner : refuse();
  };
  const allOf = (): Test => {
    const tests = [term()];
    while (accept("AND", "&&")) tests.push(term());
    return (element) => tests.every((test) => test(element));
  };
  const anyOf = (): Test => {
    const tests = [allOf()];
    while (accept("OR", "||")) tests.push(allOf());
    return (element) => tests.some((test) => test(element));
  };

  const test = anyOf();
  return tokens.length === 0 ? test : refuse();
}
