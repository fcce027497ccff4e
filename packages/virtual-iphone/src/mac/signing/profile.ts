import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import plist from "plist";
import { z } from "zod";
import { stableUuid } from "../ids";
import { identityOf, type Team } from "./team";

const DAY_MS = 86_400_000;
const PROFILE_FILE = "embedded.mobileprovision";
// A real profile is XML inside a CMS envelope. These bytes keep a reader from taking the file for text.
const ENVELOPE = Buffer.from("3082ffff06092a864886f70d010702a082ff00", "hex");

const Profile = z.looseObject({
  UUID: z.string(),
  ExpirationDate: z.date(),
  TeamIdentifier: z.array(z.string()),
  ProvisionedDevices: z.array(z.string()).optional(),
});
export type Profile = z.infer<typeof Profile>;

export function issueProfile(appPath: string, team: Team, bundleId: string, udids: string[], now: number): void {
  const days = team.profileDays ?? (team.free ? 7 : 365);
  const xml = plist.build({
    AppIDName: `XC ${bundleId.replaceAll(".", " ")}`,
    ApplicationIdentifierPrefix: [team.id],
    CreationDate: new Date(now),
    Platform: ["iOS"],
    IsXcodeManaged: true,
    DeveloperCertificates: [identityOf(team).certificate.raw],
    Entitlements: {
      "application-identifier": `${team.id}.${bundleId}`,
      "com.apple.developer.team-identifier": team.id,
      "get-task-allow": true,
    },
    ExpirationDate: new Date(now + days * DAY_MS),
    Name: `iOS Team Provisioning Profile: ${bundleId}`,
    ProvisionedDevices: udids,
    ...(team.free ? { LocalProvision: true } : {}),
    TeamIdentifier: [team.id],
    TeamName: team.name,
    TimeToLive: Math.ceil(days),
    UUID: stableUuid(`${team.id} ${bundleId} ${udids} ${now}`),
    Version: 1,
  });
  writeProfile(appPath, xml);
}

/** The plist inside a profile file, or null when there is none. */
export function profileXml(file: string): string | null {
  return existsSync(file) ? (/<\?xml.*<\/plist>/s.exec(readFileSync(file, "utf8"))?.[0] ?? null) : null;
}

export function readProfile(appPath: string): Profile | null {
  const xml = profileXml(join(appPath, PROFILE_FILE));
  return xml === null ? null : Profile.parse(plist.parse(xml));
}

/** Changes the date in this app's profile, if it is the one with that UUID. */
export function redateProfile(appPath: string, uuid: string, expires: Date): void {
  const xml = profileXml(join(appPath, PROFILE_FILE));
  if (!xml?.includes(uuid)) return;
  const date = expires.toISOString().replace(/\.\d+/, "");
  writeProfile(
    appPath,
    xml.replace(/(<key>ExpirationDate<\/key>\s*<date>)[^<]*/, (_, before) => before + date),
  );
}

function writeProfile(appPath: string, xml: string): void {
  writeFileSync(join(appPath, PROFILE_FILE), Buffer.concat([ENVELOPE, Buffer.from(xml), ENVELOPE]));
}
