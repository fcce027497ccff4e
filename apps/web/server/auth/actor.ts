import type { Role } from "@truetap/db";
import { z } from "zod";
import { Refused } from "../refused";

/** Each may do all that those before it may. */
const ROLES = ["viewer", "member", "admin"] as const satisfies Role[];
export const RoleName = z.enum(ROLES);

/** A person, or the bootstrap token, which has no email. */
export interface Actor {
  id: string;
  name: string;
  email: string | null;
  role: Role;
}

export const BOOTSTRAP_ACTOR: Actor = { id: "bootstrap", name: "Bootstrap token", email: null, role: "admin" };

export function requireRole(actor: Actor, least: Role): void {
  if (ROLES.indexOf(actor.role) < ROLES.indexOf(least))
    throw new Refused(`This needs the ${least} role, and yours is ${actor.role}. Ask an admin.`, "forbidden");
}

export function requirePerson(actor: Actor): Actor & { email: string } {
  if (actor.email === null) throw new Refused("The bootstrap token has no account. Sign in as a person for this.");
  return { ...actor, email: actor.email };
}
