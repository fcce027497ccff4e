import type { Machine } from "./machine";
import type { Invocation } from "./system/program";

export interface Xcode {
  major: number;
  build: string;
  sdk: string;
  devicectl: string;
  /** Absent in the earliest devicectl. */
  jsonVersion?: number;
}

export const XCODES = {
  "15.0": { major: 15, build: "15A240d", sdk: "17.0", devicectl: "325.3" },
  "15.4": { major: 15, build: "15F31d", sdk: "17.5", devicectl: "355.28", jsonVersion: 2 },
  "16.4": { major: 16, build: "16F6", sdk: "18.5", devicectl: "397.28", jsonVersion: 2 },
  "26.0": { major: 26, build: "17A324", sdk: "26.0", devicectl: "477.29", jsonVersion: 2 },
  "26.6": { major: 26, build: "17F113", sdk: "26.6", devicectl: "518.33", jsonVersion: 3 },
  "27.0": { major: 27, build: "27A266", sdk: "27.0", devicectl: "651.32", jsonVersion: 5 },
} satisfies Record<string, Xcode>;

export type XcodeVersion = keyof typeof XCODES;

export const XCODE_DIR = "/Applications/Xcode.app/Contents/Developer";
const COMMAND_LINE_TOOLS_DIR = "/Library/Developer/CommandLineTools";

/** The developer folder that this call uses: DEVELOPER_DIR wins over what xcode-select chose. */
export function developerDir({ env }: Invocation, { faults }: Machine): string {
  if (env.DEVELOPER_DIR) return env.DEVELOPER_DIR;
  return faults.commandLineTools || faults.xcodeMissing ? COMMAND_LINE_TOOLS_DIR : XCODE_DIR;
}

export function usesXcode(call: Invocation, mac: Machine): boolean {
  return !mac.faults.xcodeMissing && /\.app(\/Contents\/Developer)?\/?$/.test(developerDir(call, mac));
}
