import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import plist from "plist";
import { z } from "zod";
import type { Machine } from "../machine";
import { Exit, type Invocation } from "../system/program";

const Job = z.object({ Label: z.string(), ProgramArguments: z.tuple([z.string().startsWith("/")], z.string()) });

/** Checks and remembers jobs. It starts none of them. */
export function launchctl(call: Invocation, { record: { services } }: Machine): number {
  const [command, target = "", file] = call.args.filter((word) => !word.startsWith("-"));
  const path = file === undefined ? null : resolve(call.cwd, file);
  const label = path === null ? target.split("/").slice(2).join("/") : labelOf(path);
  switch (command) {
    case "bootstrap":
      // launchd gives this one message for a bad plist, a wrong domain and a job that is already loaded.
      if (!path || !label || services.has(label) || !/^gui\/\d+$/.test(target)) {
        throw new Exit(5, "Bootstrap failed: 5: Input/output error");
      }
      services.set(label, path);
      return 0;
    case "bootout":
      if (!services.delete(label)) throw new Exit(3, "Boot-out failed: 3: No such process");
      return 0;
    case "kickstart":
    case "print":
      if (!services.has(label)) throw new Exit(113, `Could not find service "${label}" in domain for user gui`);
      if (command === "print") call.out(`${target} = {\n\tpath = ${services.get(label)}\n\tstate = running\n}\n`);
      return 0;
    case "enable":
      return 0;
    default:
      throw new Exit(1, `Unrecognized subcommand: ${command}`);
  }
}

/** Empty when the file is not a job that launchd could run. */
function labelOf(path: string): string {
  try {
    return Job.parse(plist.parse(readFileSync(path, "utf8"))).Label;
  } catch {
    return "";
  }
}
