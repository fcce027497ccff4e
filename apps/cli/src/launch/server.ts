import { execaNode } from "execa";
import { z } from "zod";
import { Refused } from "../refused";
import { type Child, startChild } from "./child";
import { installed } from "./installed";

const SERVER = "apps/web/dist/server.js";

const Ready = z.object({ url: z.string(), setupLink: z.string().nullable(), hostToken: z.string().nullable() });
const Greeting = z.union([z.object({ refused: z.string() }), Ready]);
export type Server = Child & z.infer<typeof Ready>;

export async function startServer(
  options: Record<string, string | number>,
  env: NodeJS.ProcessEnv = {},
): Promise<Server> {
  const args = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const child = startChild("dashboard", installed(SERVER), args, env);
  const greeting = Greeting.parse(await child.greeting);
  if ("url" in greeting) return { ...child, ...greeting };
  await child.exited;
  throw new Refused(greeting.refused);
}

/** Only the server opens the database, so it does the work of `backup` and its like. */
export async function runServerCommand(args: string[]): Promise<void> {
  const { exitCode } = await execaNode(installed(SERVER), args, { stdio: "inherit", ipc: false, reject: false });
  process.exitCode = exitCode ?? 1;
}
