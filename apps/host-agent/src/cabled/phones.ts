import { enrolledPhones, type Mac, sameUdid, survey } from "@truetap/device/mac";
import { EXIT } from "@truetap/protocol";
import { print, printJson, printTable, say } from "./terminal";

export async function listPhones(mac: Mac, { json }: { json?: boolean }): Promise<number> {
  const [found, enrolments] = await Promise.all([survey(mac), enrolledPhones(mac.dataDir)]);
  if (found.usbmux) say(`${found.usbmux.message} What is cabled is only devicectl's word, which lags.`);
  for (const udid of found.strangers)
    say(`${udid} is on a cable, and devicectl does not list it. Unlock it and tap Trust.`);

  const { phones } = found;
  if (json) {
    printJson(
      phones.map(({ udid, name, model, ios, trouble }) => ({
        udid,
        name,
        model,
        ios,
        usable: !trouble,
        cause: trouble?.cause ?? null,
      })),
    );
  } else if (phones.length === 0) {
    print("This Mac knows no iPhone. Plug one in, unlock it and tap Trust.");
  } else {
    const rows = phones.map(({ udid, name, model, ios, trouble }) => [
      ...[name, udid, model, ios].map((cell) => cell ?? "-"),
      enrolments.some((enrolment) => sameUdid(udid, enrolment.udid)) ? "yes" : "no",
      trouble ? `no (${trouble.cause})` : "yes",
    ]);
    printTable([["NAME", "UDID", "MODEL", "IOS", "ENROLLED", "USABLE"], ...rows]);
    for (const { name, udid, model, trouble } of phones) {
      if (trouble) print(`\n${name?.trim() ?? udid ?? model}: ${trouble.message} ${trouble.remedy}`);
    }
  }
  return EXIT.passed;
}
