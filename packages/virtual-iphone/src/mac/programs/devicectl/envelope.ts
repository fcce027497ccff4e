import type { DeviceError, Link } from "../../phone/errors";
import type { Xcode } from "../../xcode";

export type Outcome = { result: object } | { error: DeviceError; timedOut: boolean };

/** The document that --json-output asks for. */
export function envelope(outcome: Outcome, command: string, args: string[], xcode: Xcode): string {
  const info = {
    arguments: ["devicectl", ...args],
    commandType: `devicectl.${command.replaceAll(" ", ".")}`,
    environment: {},
    jsonVersion: xcode.jsonVersion,
    version: xcode.devicectl,
  };
  if ("result" in outcome) return print({ info: { ...info, outcome: "success" }, result: outcome.result });
  const { chain } = outcome.error;
  const ending = outcome.timedOut ? { details: "Exceeded command timeout", outcome: "timeout" } : { outcome: "failed" };
  const errorSignature = xcode.major >= 27 ? signature(chain) : undefined;
  return print({ error: errorJson(chain), errorSignature, info: { ...info, ...ending } });
}

function errorJson([link, ...causes]: Link[]): object | undefined {
  if (!link) return undefined;
  const userInfo = {
    NSLocalizedDescription: link.description && { string: link.description },
    NSLocalizedFailureReason: link.reason && { string: link.reason },
    NSUnderlyingError: causes.length > 0 ? { error: errorJson(causes) } : undefined,
  };
  return { code: link.code, domain: link.domain, userInfo };
}

function signature(chain: Link[]): string {
  return chain.map(({ domain, code }) => `(${domain} ${code}`).join(" ") + ")".repeat(chain.length);
}

/** As Apple prints JSON: a space before each colon, and integers past 2^53 written out. */
function print(document: object): string {
  const text = JSON.stringify(document, (_, value) => (typeof value === "bigint" ? `bigint:${value}` : value), 2);
  return `${text.replace(/^(\s*"\w+"):/gm, "$1 :").replace(/"bigint:(\d+)"/g, "$1")}\n`;
}
