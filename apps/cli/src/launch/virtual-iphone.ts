import { readFile } from "node:fs/promises";
import { quote, suggest } from "@truetap/protocol";
import { FAULTS, type Fault, isFault, VirtualIphone } from "@truetap/virtual-iphone";
import { Refused, reasonOf } from "../refused";
import { complain, print, printJson, table } from "../terminal";

export interface VirtualIphoneFlags {
  port: number;
  fault?: string[];
  listFaults?: boolean;
  latency: "none" | "real";
  seed: number;
  tree?: string;
  json?: boolean;
}

function readFault(name: string): Fault {
  const spelled = name.replaceAll("-", "_");
  if (isFault(spelled)) return spelled;
  throw new Refused(`There is no fault ${quote(name)}. ${suggest(name, Object.keys(FAULTS))}`);
}

async function createIphone({ fault = [], latency, seed, tree }: VirtualIphoneFlags): Promise<VirtualIphone> {
  const options = { faults: fault.map(readFault), latency, seed };
  if (!tree) return new VirtualIphone(options);
  try {
    return new VirtualIphone({ ...options, tree: await readFile(tree, "utf8") });
  } catch (error) {
    throw new Refused(`Cannot show ${tree}: ${reasonOf(error)}. Give a tree as WebDriverAgent's /source returns it.`);
  }
}

export async function serveVirtualIphone(flags: VirtualIphoneFlags): Promise<void> {
  const { port, json } = flags;
  if (flags.listFaults)
    return json ? printJson(FAULTS) : print(table(["FAULT", "WHAT THE PHONE DOES"], Object.entries(FAULTS)));
  const iphone = await createIphone(flags);
  const { url, mjpegUrl, close } = await iphone.listen({ port }).catch((error: unknown) => {
    throw new Refused(`Cannot listen on port ${port}: ${reasonOf(error)}. Choose another with --port.`);
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void close().then(() => process.exit(0)));
  print(json ? JSON.stringify({ url, mjpegUrl }) : url);
  if (process.stderr.isTTY)
    complain(`Try: truetap-agent doctor --wda ${url}\nIts screen streams at ${mjpegUrl}. Press Ctrl-C to stop.`);
}
