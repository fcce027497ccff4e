const LEADING_FLAGS = /^(?:\(\?[imsu]+\))+/;
const FOREIGN_SYNTAX = /\\Q([\s\S]*?)(?:\\E|$)|\(\?P=(\w+)\)|\(\?P<|\\[\s\S]/g;
const SPELLINGS: Record<string, string> = {
  "(?P<": "(?<",
  "\\A": "(?<![\\s\\S])",
  "\\Z": "(?![\\s\\S])",
  "\\z": "(?![\\s\\S])",
};

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Respells what Python and Java write differently. JavaScript would read `\h` as "h", so that is an error. */
function respell(source: string): string {
  if (/(?<!\\)\[[^\]]*&&/.test(source)) throw new SyntaxError("&& in a class is not supported");
  return source.replace(FOREIGN_SYNTAX, (found, quoted?: string, group?: string) => {
    if (quoted !== undefined) return escapePattern(quoted);
    if (group !== undefined) return `\\k<${group}>`;
    if (/^\\[aeghijlmoqyCE-ORTUVXY]$/.test(found)) throw new SyntaxError(`${found} is not supported`);
    return SPELLINGS[found] ?? found;
  });
}

/** A leading `(?i)`, `(?s)` or `(?m)` as letters, and the rest. */
export function splitFlags(pattern: string): { flags: string; source: string } {
  const [prefix = ""] = LEADING_FLAGS.exec(pattern) ?? [];
  return { flags: [...new Set(prefix.replace(/[^ims]/g, ""))].join(""), source: pattern.slice(prefix.length) };
}

/**
 * Compiles a job's pattern, as Python and Java would read it. Throws a SyntaxError.
 * Matching can take for ever, so only the host matches, under a time limit.
 */
export function compilePattern(pattern: string): RegExp {
  const { flags, source } = splitFlags(pattern);
  // Unicode mode refuses escapes such as `\-` that real files use, so it is on only where it is needed.
  return new RegExp(respell(source), /\\p\{/i.test(source) ? `${flags}u` : flags);
}
