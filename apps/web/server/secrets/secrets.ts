import { NOW, type Queryable, secrets } from "@truetap/db";
import type { Variables } from "@truetap/protocol";
import { inArray } from "drizzle-orm";
import type { Vault } from "./vault";

function label(name: string): string {
  return `secret ${name}`;
}

export async function storeSecret(db: Queryable, vault: Vault, name: string, value: string, by: string): Promise<void> {
  const set = { sealed: vault.seal(label(name), value), updatedBy: by, updatedAt: NOW };
  await db
    .insert(secrets)
    .values({ name, ...set })
    .onConflictDoUpdate({ target: secrets.name, set });
}

export interface SecretSource {
  /** Those of `names` that are not stored, or that this key cannot open. */
  missing(db: Queryable, names: string[]): Promise<string[]>;
  reveal(db: Queryable, names: string[]): Promise<Variables>;
}

export function secretSource(vault: Vault): SecretSource {
  const readable = async (db: Queryable, names: string[]): Promise<{ name: string; sealed: string }[]> => {
    const rows = names.length > 0 ? await db.select().from(secrets).where(inArray(secrets.name, names)) : [];
    return rows.filter(({ sealed }) => vault.canOpen(sealed));
  };
  return {
    async missing(db, names) {
      const found = (await readable(db, names)).map(({ name }) => name);
      return names.filter((name) => !found.includes(name));
    },
    async reveal(db, names) {
      const rows = await readable(db, names);
      return Object.fromEntries(rows.map(({ name, sealed }) => [name, vault.open(label(name), sealed)]));
    },
  };
}
