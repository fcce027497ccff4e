import { createPhone, httpTransport, type Phone } from "@truetap/device";
import { type AttemptResult, systemClock } from "@truetap/protocol";
import { printable } from "@truetap/protocol/printable";
import { Refused } from "../refused";
import { parseWdaUrl } from "../runner-url";
import type { RunFlags } from "./flags";

export interface OpenedPhone {
  name: string;
  phone: Phone;
  close(): Promise<void>;
}

export type Opener = () => Promise<OpenedPhone | { name: string; fault: AttemptResult }>;

async function openCabled(udid: string, dataDir: string): ReturnType<Opener> {
  const [{ openPhone }, { asTrouble }] = await Promise.all([
    import("../cabled/open-phone"),
    import("@truetap/device/mac"),
  ]);
  try {
    return await openPhone(udid, { dataDir, say: (line) => console.error("%s", printable(line)) });
  } catch (error) {
    const { cause, message, remedy } = asTrouble(error);
    return { name: udid, fault: { outcome: "rig_fault", cause, message: `${message} ${remedy}`.trim() } };
  }
}

/** Checks how the phone is named, and gives the way to open it. */
export function phoneOpener({ wda, udid, data }: RunFlags): Opener {
  if (udid && wda === undefined) return () => openCabled(udid, data);
  if (wda === undefined || udid !== undefined) {
    throw new Refused('Name one phone, with either --wda URL or --udid UDID. "truetap-agent phones" lists the UDIDs.');
  }
  const url = parseWdaUrl(wda);
  return async () => {
    const phone = createPhone({ transport: httpTransport(url), clock: systemClock });
    return { name: new URL(url).host, phone, close: () => phone.close() };
  };
}
