import { createHash, createPrivateKey, createPublicKey, sign, X509Certificate } from "node:crypto";
import { stableHex } from "../ids";

export interface Team {
  id: string;
  name: string;
  /** A personal team, whose profiles last 7 days rather than a year. */
  free?: boolean;
  /** How long a new profile lasts, where a test needs one that is nearly over. */
  profileDays?: number;
}

export interface Identity {
  team: Team;
  commonName: string;
  sha1: string;
  certificate: X509Certificate;
}

export const DEFAULT_TEAM: Team = { id: "VIRTUAL001", name: "Virtual Team" };

const TAG = { integer: 2, bits: 3, oid: 6, utf8: 0x0c, time: 0x18, sequence: 0x30, set: 0x31 };
const ATTRIBUTE = { commonName: 3, organisation: 10, unit: 11 };
const ED25519 = der(TAG.sequence, der(TAG.oid, Buffer.from([43, 101, 112])));
const PKCS8_ED25519_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** A team's signing identity. Ed25519 signs deterministically, so its SHA-1 is the same at every start. */
export function identityOf(team: Team): Identity {
  // As with Apple's, the id in brackets is the person's. Only the OU is the team's.
  const commonName = `Apple Development: ${team.name} (${stableHex(`member of ${team.id}`, 10)})`;
  const seed = createHash("sha256").update(team.id).digest();
  const key = createPrivateKey({ key: Buffer.concat([PKCS8_ED25519_PREFIX, seed]), format: "der", type: "pkcs8" });
  const name = der(
    TAG.sequence,
    attribute(ATTRIBUTE.commonName, commonName),
    attribute(ATTRIBUTE.unit, team.id),
    attribute(ATTRIBUTE.organisation, team.name),
  );
  const validity = ["20000101000000Z", "20991231000000Z"].map((time) => der(TAG.time, Buffer.from(time)));
  const body = der(
    TAG.sequence,
    der(TAG.integer, Buffer.from([1])),
    ED25519,
    name,
    der(TAG.sequence, ...validity),
    name,
    createPublicKey(key).export({ format: "der", type: "spki" }),
  );
  const signature = der(TAG.bits, Buffer.from([0]), sign(null, body, key));
  const certificate = new X509Certificate(der(TAG.sequence, body, ED25519, signature));
  return { team, commonName, sha1: certificate.fingerprint.replaceAll(":", ""), certificate };
}

function attribute(type: number, value: string): Buffer {
  return der(TAG.set, der(TAG.sequence, der(TAG.oid, Buffer.from([85, 4, type])), der(TAG.utf8, Buffer.from(value))));
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}
