/**
 * Compiles a job's pattern, taking a leading `(?i)`, `(?s)` or `(?m)` as Python and Java do. Throws a SyntaxError.
 * Matching can take for ever, so only the host matches, under a time limit.
 */
export function compilePattern(pattern: string): RegExp {
  const [prefix = "", letters = ""] = /^((?:\(\?[ims]+\))+)/.exec(pattern) ?? [];
  const flags = [...new Set(letters.replace(/[(?)]/g, ""))].join("");
  const source = pattern.slice(prefix.length);
  // Unicode mode refuses escapes such as `\-` that real files use, so it is on only where it is needed.
  return new RegExp(source, /\\p\{/i.test(source) ? `${flags}u` : flags);
}
