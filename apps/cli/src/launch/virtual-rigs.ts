import { join } from "node:path";
import { startVirtualMac, type VirtualMac } from "@truetap/virtual-iphone/mac";
import { execaNode } from "execa";
import { Refused } from "../refused";

const PHONES = 4;

/** A virtual Mac with its iPhones enrolled in `agentData`, by the same command that enrols real ones. */
export async function startVirtualRigs(data: string, agent: string, agentData: string): Promise<VirtualMac> {
  const mac = await startVirtualMac({ dir: join(data, "mac"), phones: PHONES });
  // The phones are new at each start, and last time's build would be taken for a runner that iOS had offloaded.
  const setup = ["setup", "--all", "--enrol-only", "--rebuild", `--data=${agentData}`];
  const { failed, all } = await execaNode(agent, setup, { env: mac.env, all: true, ipc: false, reject: false });
  if (!failed) return mac;
  await mac.close();
  throw new Refused(`The virtual iPhones could not be enrolled: ${all.trim()}`);
}
