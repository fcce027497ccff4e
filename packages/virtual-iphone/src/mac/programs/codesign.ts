import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Machine } from "../machine";
import { readSeal, seal } from "../signing/seal";
import { identityOf } from "../signing/team";
import { Exit, type Invocation, valueAfter } from "../system/program";

export function codesign(call: Invocation, mac: Machine): number {
  const { args } = call;
  const given = args.at(-1) ?? "";
  const appPath = resolve(call.cwd, given);
  if (!existsSync(appPath)) throw new Exit(1, `${given}: No such file or directory`);
  const signed = readSeal(appPath);

  const wanted = valueAfter(args, "--sign", "-s");
  if (wanted === undefined) {
    if (!signed) throw new Exit(1, `${given}: code object is not signed at all`);
    if (args.some((word) => /^(-d|--display)/.test(word))) call.err(`TeamIdentifier=${signed.team}\n`);
    else if (!signed.intact) throw new Exit(1, `${given}: a sealed resource is missing or invalid`);
    return 0;
  }

  const [identity, another] = mac.teams
    .map(identityOf)
    .filter(({ sha1, commonName }) => sha1 === wanted.toUpperCase() || commonName.includes(wanted));
  if (!identity) throw new Exit(1, `${wanted}: no identity found`);
  if (another) throw new Exit(1, `${wanted}: ambiguous (matches "${identity.commonName}" and "${another.commonName}")`);
  if (mac.faults.keychainLocked) throw new Exit(1, `${given}: errSecInternalComponent`);
  if (signed && !args.includes("--force") && !args.includes("-f")) throw new Exit(1, `${given}: is already signed`);
  if (signed) call.err(`${given}: replacing existing signature\n`);
  seal(appPath, identity.team.id);
  mac.appPaths.add(appPath);
  return 0;
}
