import type postgres from "postgres";
import migrations from "../migrations/bundle.json";
import { DatabaseRefused } from "./connection";

const MIGRATION_LOCK = 0x74727565;

/** The lock lets any number of processes start together. */
export function underMigrationLock<T>(
  client: postgres.Sql,
  work: (tx: postgres.TransactionSql) => Promise<T>,
): Promise<T> {
  return client.begin(async (tx) => {
    await tx`select pg_advisory_xact_lock(${MIGRATION_LOCK}::bigint)`;
    return work(tx);
  }) as Promise<T>;
}

/** Applies what is missing in one transaction. */
export async function migrate(client: postgres.Sql): Promise<void> {
  await underMigrationLock(client, async (tx) => {
    await tx`create table if not exists truetap_migrations (name text primary key, applied_at timestamptz default now())`;
    const applied = (await tx<{ name: string }[]>`select name from truetap_migrations`).map(({ name }) => name);

    const unknown = applied.find((name) => !migrations.some((migration) => migration.name === name));
    if (unknown) {
      const next = "Upgrade Truetap here too, or restore a backup made by this version.";
      throw new DatabaseRefused("A newer Truetap has upgraded this database", `it holds ${unknown}`, next);
    }
    if (applied.length === 0)
      await tx`create function truetap_now() returns timestamptz stable language sql as 'select statement_timestamp()'`;

    for (const { name, statements } of migrations.filter((migration) => !applied.includes(migration.name))) {
      for (const statement of statements) await tx.unsafe(statement);
      await tx`insert into truetap_migrations (name) values (${name})`;
    }
  });
}
