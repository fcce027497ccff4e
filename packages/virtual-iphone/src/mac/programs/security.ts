import { resolve } from "node:path";
import type { Machine } from "../machine";
import { profileXml } from "../signing/profile";
import { identityOf } from "../signing/team";
import { Exit, type Invocation, valueAfter } from "../system/program";

export async function security(call: Invocation, mac: Machine): Promise<number> {
  const commands = call.args[0] === "-i" ? (await call.input()).split("\n").map(wordsOf) : [call.args];
  for (const args of commands) if (args.length > 0) call.out(answer(args, call.cwd, mac));
  return 0;
}

function answer([command, ...args]: string[], cwd: string, mac: Machine): string {
  switch (command) {
    case "find-identity":
      return listIdentities(mac);
    case "find-certificate":
      return findCertificates(args, mac);
    case "cms": {
      const xml = profileXml(resolve(cwd, valueAfter(args, "-i") ?? "-"));
      if (xml === null) throw new Exit(1, "security: failed to add data to decoder: UNKNOWN (-8183(d))");
      return `${xml}\n`;
    }
    case "add-generic-password":
    case "find-generic-password":
    case "delete-generic-password":
      return usePassword(command, args, mac);
    default:
      throw new Exit(2, `security: unknown command "${command}"`);
  }
}

function listIdentities({ teams }: Machine): string {
  const rows = teams.map(identityOf).map(({ sha1, commonName }, at) => `  ${at + 1}) ${sha1} "${commonName}"\n`);
  return `${rows.join("")}     ${rows.length} valid identities found\n`;
}

function findCertificates(args: string[], { teams }: Machine): string {
  const wanted = valueAfter(args, "-c") ?? "";
  const found = teams.map(identityOf).filter(({ commonName }) => commonName.includes(wanted));
  if (found.length === 0 && !args.includes("-a")) throw notFound();
  return found
    .slice(0, args.includes("-a") ? undefined : 1)
    .map(({ sha1, commonName, certificate }) => {
      const sha256 = certificate.fingerprint256.replaceAll(":", "");
      const hashes = args.includes("-Z") ? `SHA-256 hash: ${sha256}\nSHA-1 hash: ${sha1}\n` : "";
      return (
        hashes + (args.includes("-p") ? certificate.toString() : `attributes:\n    "labl"<blob>="${commonName}"\n`)
      );
    })
    .join("");
}

function usePassword(command: string, args: string[], { keychain, faults }: Machine): string {
  if (faults.keychainLocked) throw new Exit(36, "security: User interaction is not allowed.");
  const item = JSON.stringify([valueAfter(args, "-s"), valueAfter(args, "-a")]);
  const stored = keychain.get(item);
  if (command === "add-generic-password") {
    if (stored !== undefined && !args.includes("-U")) {
      throw new Exit(45, "security: The specified item already exists in the keychain.");
    }
    keychain.set(item, valueAfter(args, "-w") ?? "");
    return "";
  }
  if (stored === undefined) throw notFound();
  if (command === "delete-generic-password") {
    keychain.delete(item);
    return "password has been deleted.\n";
  }
  // Anything but printable ASCII comes back as hex, with nothing to say so.
  return `${/^[ -~]*$/.test(stored) ? stored : Buffer.from(stored).toString("hex")}\n`;
}

function notFound(): Exit {
  return new Exit(44, "security: SecKeychainSearchCopyNext: The specified item could not be found in the keychain.");
}

function wordsOf(line: string): string[] {
  return [...line.matchAll(/"((?:\\.|[^"\\])*)"|'([^']*)'|(\S+)/g)].map(
    ([, doubled, single, bare]) => doubled?.replace(/\\(.)/g, "$1") ?? single ?? bare ?? "",
  );
}
