import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import type { ClientFlags } from "../commands/options";
import { oneLine, print, printJson } from "../terminal";
import { Dashboard } from "./dashboard";
import { checkToken, dashboardUrl, forgetLogin, loginPath, saveLogin } from "./saved";

/** One line of input, which a terminal does not show. */
async function readToken(url: string): Promise<string> {
  const terminal = Boolean(process.stdin.isTTY);
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output, terminal });
  if (terminal) process.stderr.write(`Paste an API token from the settings at ${url}: `);
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (terminal) process.stderr.write("\n");
  return value;
}

export async function login(flags: ClientFlags): Promise<void> {
  const url = dashboardUrl(flags.url);
  const credentials = { url, token: checkToken(process.env.TRUETAP_TOKEN || (await readToken(url))) };
  const { name, role } = await new Dashboard(credentials).me();
  await saveLogin(credentials);
  if (flags.json) printJson({ url, name, role });
  else print(oneLine(`Logged in to ${url} as ${name} (${role}). Saved in ${loginPath()}.`));
}

export async function logout(): Promise<void> {
  await forgetLogin();
  print("Logged out. The token itself works until it is revoked on the dashboard.");
}
