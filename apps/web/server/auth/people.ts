import { accounts, type Link, links, NOW, newId, type Queryable, type Role, sessions, users } from "@truetap/db";
import { hashPassword } from "better-auth/crypto";
import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { Refused } from "../refused";
import { findLink, hasAdmin } from "./links";

export const Email = z.string().trim().toLowerCase().max(254).pipe(z.email("must be an email address"));
export const Password = z.string().min(10, "must have 10 or more characters").max(128, "must have 128 at most");
export const Name = z.string().trim().min(1, "must not be empty").max(100, "must have 100 characters at most");

/** One change to the team at a time, so that two at once cannot both use a link or each remove the other admin. */
function changeTeam<T>(db: Queryable, change: (tx: Queryable) => Promise<T>): Promise<T> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('truetap team'))`);
    return change(tx);
  });
}

/** Signs that person out everywhere, and ends their reset links. */
async function storePassword(tx: Queryable, userId: string, password: string): Promise<void> {
  await tx.update(accounts).set({ password, updatedAt: NOW }).where(eq(accounts.userId, userId));
  await tx.delete(sessions).where(eq(sessions.userId, userId));
  await tx.delete(links).where(eq(links.userId, userId));
}

export async function changePassword(db: Queryable, userId: string, password: string): Promise<void> {
  const hash = await hashPassword(password);
  await changeTeam(db, (tx) => storePassword(tx, userId, hash));
}

export interface Joining {
  token: string;
  password: string;
  name?: string;
  email?: string;
}

/** Spends a one-time link on a new account or a new password. A refusal leaves the link usable. */
export async function useLink(db: Queryable, joining: Joining): Promise<{ link: Link; email: string }> {
  // Hashing is slow on purpose, so only the holder of a link may ask for it.
  await findLink(db, joining.token);
  const password = await hashPassword(joining.password);
  return changeTeam(db, async (tx) => {
    const link = await findLink(tx, joining.token);
    const email = link.email ?? joining.email;
    if (!email) throw new Refused("Give your email address.");
    await tx.delete(links).where(link.purpose === "setup" ? eq(links.purpose, "setup") : eq(links.id, link.id));
    if (link.userId) {
      await storePassword(tx, link.userId, password);
      return { link, email };
    }
    if (!joining.name) throw new Refused("Give your name.");
    await requireFreeEmail(tx, email);
    const id = newId("u");
    await tx.insert(users).values({ id, name: joining.name, email, role: link.role });
    await tx.insert(accounts).values({ id, userId: id, accountId: id, providerId: "credential", password });
    return { link, email };
  });
}

export async function requireFreeEmail(db: Queryable, email: string): Promise<void> {
  if (await db.$count(users, eq(users.email, email)))
    throw new Refused(`${email} already has an account. An admin can make a reset link for it.`, "conflict");
}

/** Sets a person's role, or with null removes them with their sessions and tokens. Gives their email. */
export function changeRole(db: Queryable, id: string, role: Role | null): Promise<string> {
  return changeTeam(db, async (tx) => {
    const [user] = await tx.select().from(users).where(eq(users.id, id));
    if (!user) throw new Refused("That person is no longer on the team.", "not_found");
    if (role) await tx.update(users).set({ role, updatedAt: NOW }).where(eq(users.id, id));
    else await tx.delete(users).where(eq(users.id, id));
    if (user.role === "admin" && role !== "admin") {
      if (!(await hasAdmin(tx)))
        throw new Refused("The team needs an admin. Make someone else an admin first.", "conflict");
      // Otherwise a link that they kept would let them back in.
      await tx.delete(links).where(eq(links.createdById, id));
    }
    return user.email;
  });
}
