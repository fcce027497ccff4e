import { randomUUID } from "node:crypto";
import * as disk from "node:fs/promises";
import { resolve } from "node:path";
import { users } from "@truetap/db";
import { eq } from "drizzle-orm";
import type { Logger } from "pino";
import { auditAs } from "./audit";
import { issueResetLink } from "./auth/links";
import { type Contents, writeBackup } from "./backup/backup";
import { restoreBackup } from "./backup/restore";
import type { Config } from "./config";
import { codeOf } from "./explain";
import { Refused } from "./refused";
import { hasEmbeddedDatabase, openStores, type Stores } from "./stores";

/** Whoever can read the data folder or the database can do all of this anyway, so no role is asked for. */
const OPERATOR = { id: null, name: "The dashboard's operator" };

interface Report {
  value: object;
  lines: string[];
}

type Command = (argument: string, open: () => Promise<Stores>, config: Config) => Promise<Report>;

function describe({ runs, events, files }: Contents): string {
  return `${runs} runs, ${events} events and ${files} files`;
}

function cannot(verb: string, path: string): (error: unknown) => never {
  return (error) => {
    throw new Refused(`Cannot ${verb} ${path} (${codeOf(error)}). Check the path and its permissions.`);
  };
}

const backup: Command = async (path, open) => {
  const file = resolve(path);
  if (await disk.stat(file).catch(() => null)) throw new Refused(`${file} already exists. Choose another name.`);
  const { database, storage } = await open();
  // Only a whole backup ever has the name that was asked for.
  const partial = `${file}.${randomUUID()}.partial`;
  const output = await disk.open(partial, "wx", 0o600).catch(cannot("write", file));
  try {
    const contents = await writeBackup(database.db, storage, output.createWriteStream({ flush: true }));
    await disk.rename(partial, file);
    await auditAs(database.db, OPERATOR, null)("backup.write", file);
    const lines = [
      `Wrote ${describe(contents)} to ${file}.`,
      ...(contents.missing > 0 ? [`${contents.missing} files were missing from storage, and are left out.`] : []),
      "The key to secrets is not in it. Keep TRUETAP_SECRET_KEY, or secret.key from the data folder, somewhere else.",
    ];
    return { value: { file, ...contents }, lines };
  } finally {
    await disk.rm(partial, { force: true });
  }
};

const restore: Command = async (path, open) => {
  const file = resolve(path);
  const input = await disk.open(file).catch(cannot("read", file));
  const stores = await open();
  const restored = await restoreBackup(stores, input.createReadStream());
  await auditAs(stores.database.db, OPERATOR, null)("backup.restore", file);
  const { unfinishedRuns, unreadable } = restored;
  const lines = [`Restored ${describe(restored)} from ${file}.`];
  if (unfinishedRuns > 0)
    lines.push(
      `${unfinishedRuns} runs were unfinished and may have run since, so every host is paused. Check the queue, then resume them.`,
    );
  if (unreadable > 0)
    lines.push(
      `${unreadable} secrets and destinations need the old key. Start with it as TRUETAP_SECRET_KEY, or set them again.`,
    );
  return { value: { file, ...restored }, lines };
};

const resetLink: Command = async (email, open, { publicUrl, host, port }) => {
  const { db } = (await open()).database;
  const who = eq(users.email, email.toLowerCase());
  const link = await issueResetLink(db, publicUrl ?? `http://${host}:${port}`, who, OPERATOR);
  await auditAs(db, OPERATOR, null)("team.reset_link", link.email);
  return { value: link, lines: [`${link.email} can set a new password once, within a day, at ${link.url}`] };
};

const COMMANDS = new Map([
  ["backup", backup],
  ["restore", restore],
  ["reset-link", resetLink],
]);

/** The commands that work on a dashboard's stores without serving them. */
export async function runCommand([name = "", argument, extra]: string[], config: Config, log: Logger): Promise<Report> {
  const command = COMMANDS.get(name);
  if (!command || !argument || extra) throw new Refused("Use backup FILE, restore FILE or reset-link EMAIL.");
  if (command !== restore && !config.databaseUrl && !hasEmbeddedDatabase(config))
    throw new Refused(`${config.data} holds no dashboard's data. Name its folder with --data, or set DATABASE_URL.`);
  let stores: Stores | undefined;
  const open = async (): Promise<Stores> => {
    stores = await openStores(config, log, disk).catch((error: unknown) => {
      if (!(error instanceof Refused && error.code === "in_use")) throw error;
      const running = command === backup ? ", or download a backup from it at /api/v1/backup" : " first";
      throw new Refused(`${config.data} is in use by a running dashboard. Stop it${running}.`);
    });
    return stores;
  };
  return command(argument, open, config).finally(() => stores?.close());
}
