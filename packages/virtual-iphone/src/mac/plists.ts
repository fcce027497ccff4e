import { readFileSync } from "node:fs";
import binaryPlist from "bplist-parser";
import plist from "plist";

/** Xcode writes an app's Info.plist in binary, and most other plists as XML. */
export function parsePlist(bytes: Buffer): unknown {
  return bytes.toString("latin1", 0, 6) === "bplist"
    ? binaryPlist.parseBuffer(bytes)[0]
    : plist.parse(bytes.toString());
}

export function readPlist(path: string): unknown {
  return parsePlist(readFileSync(path));
}
