import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa, type ResultPromise } from "execa";
import { zipSync } from "fflate";
import plist from "plist";
import { onTestFinished } from "vitest";
import { cleanEnv, type Env, ROOT, tempFolder, until } from "./process";

export const TRUETAP = join(ROOT, "apps/cli/dist/truetap.js");

/** A folder that is removed when the test ends, holding these files. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = tempFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function ipaOf(bundleId: string, version: string): Uint8Array<ArrayBuffer> {
  const info = plist.build({ CFBundleIdentifier: bundleId, CFBundleShortVersionString: version });
  return new Uint8Array(zipSync({ "Payload/App.app/Info.plist": Buffer.from(info) }));
}

export interface CommandOptions {
  /** Also its home, so that it finds nobody's saved login or enrolled phones. */
  cwd?: string;
  env?: Env;
  input?: string;
  dashboard?: { url: string; token: string };
}

export type Command = ResultPromise<{ reject: false }> & {
  /** Resolves with the match once either stream has carried it. */
  says(pattern: RegExp): Promise<RegExpExecArray>;
};

export function command(file: string, args: string[], options: CommandOptions = {}): Command {
  const { cwd = folderWith(), env, input, dashboard } = options;
  const home = { HOME: cwd, XDG_CONFIG_HOME: undefined, XDG_DATA_HOME: undefined };
  const child = execa(file, args, {
    cwd,
    input,
    extendEnv: false,
    env: cleanEnv({ ...home, TRUETAP_URL: dashboard?.url, TRUETAP_TOKEN: dashboard?.token, ...env }),
    reject: false,
  });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
  });
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
  const says = (pattern: RegExp): Promise<RegExpExecArray> =>
    until(() => pattern.exec(said), `${pattern}`, 100_000).catch(({ message }) => {
      throw new Error(`${message}. It said:\n${said}`);
    });
  return Object.assign(child, { says });
}

/** The built command. */
export function truetap(args: string[], options?: CommandOptions): Command {
  return command(process.execPath, [TRUETAP, ...args], options);
}
