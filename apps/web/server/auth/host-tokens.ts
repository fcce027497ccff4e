import { hosts, NOW, newId, type Queryable } from "@truetap/db";
import { eq, isNull } from "drizzle-orm";
import { Refused } from "../refused";
import { newToken } from "./tokens";

export interface Enrolment {
  id: string;
  name: string;
  token: string;
}

const COLUMNS = { id: hosts.id, name: hosts.name };

/** A revoked host's name can be enrolled again and keeps its phones. With `replace`, so can one that is in use. */
export async function enrolHost(db: Queryable, name: string, { replace = false } = {}): Promise<Enrolment> {
  const { token, tokenHash } = newToken("host");
  const [host] = await db
    .insert(hosts)
    .values({ id: newId("h"), name, tokenHash })
    .onConflictDoUpdate({
      target: hosts.name,
      set: { tokenHash, revokedAt: null },
      setWhere: replace ? undefined : isNull(hosts.tokenHash),
    })
    .returning(COLUMNS);
  if (host) return { ...host, token };
  throw new Refused(
    `There is already a host named "${name}". Choose another name, or replace its token on its page.`,
    "conflict",
  );
}

async function setToken(db: Queryable, id: string, tokenHash: string | null): Promise<Omit<Enrolment, "token">> {
  const revokedAt = tokenHash ? null : NOW;
  const [host] = await db.update(hosts).set({ tokenHash, revokedAt }).where(eq(hosts.id, id)).returning(COLUMNS);
  if (!host) throw new Refused("There is no such host.", "not_found");
  return host;
}

export async function replaceHostToken(db: Queryable, id: string): Promise<Enrolment> {
  const { token, tokenHash } = newToken("host");
  return { ...(await setToken(db, id, tokenHash)), token };
}

export async function revokeHostToken(db: Queryable, id: string): Promise<string> {
  return (await setToken(db, id, null)).name;
}
