import { randomBytes } from "node:crypto";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type { Db } from "@truetap/db";
import type { ISql } from "postgres";
import { type Pack, pack } from "tar-stream";
import { COOKIE_SETTING } from "../auth/sessions";
import { buildKey, evidenceKey, type Storage } from "../storage/storage";
import { VERSION } from "../version";
import { END, FORMAT, MANIFEST, type Manifest, TABLES } from "./format";

const SLICE_ROWS = 500;
/** A job can be megabytes long. */
const SLICE_JOBS = 20;

export interface Contents {
  runs: number;
  events: number;
  files: number;
}

type Slices = <Row>(cursor: string, size: number) => AsyncIterable<Row[]>;

const FILES = "files";
const CURSORS = new Map<string, string>([
  ...TABLES.map((table): [string, string] => {
    const where = table === "settings" ? `where key <> '${COOKIE_SETTING}'` : "";
    return [table, `select row_to_json(whole)::text as json from "${table}" whole ${where}`];
  }),
  [
    FILES,
    `select hash, bytes::float8, false as build from evidence where expired_at is null
      union all select distinct sha256, bytes::float8, true from builds`,
  ],
]);

/**
 * Reads every table as it was at one moment, a slice at a time. The cursors outlive their transaction, so that the
 * embedded database's one connection stays free for the running dashboard.
 */
async function withSnapshot<T>({ $client: client }: Db, use: (slices: Slices) => Promise<T>): Promise<T> {
  const prefix = randomBytes(4).toString("hex");
  const cursor = (name: string): string => `"${prefix}_${name}"`;
  const declare = async (tx: ISql): Promise<void> => {
    await tx`set transaction isolation level repeatable read`;
    for (const [name, query] of CURSORS)
      await tx.unsafe(`declare ${cursor(name)} no scroll cursor with hold for ${query}`);
  };
  const reserved = client.options.max > 1 ? await client.reserve() : null;
  const connection = reserved ?? client;
  try {
    if (reserved) await reserved`begin`.then(() => declare(reserved)).finally(() => reserved`commit`);
    else await client.begin(declare);
    return await use(async function* <Row>(name: string, size: number) {
      for (;;) {
        const slice = await connection.unsafe(`fetch ${size} from ${cursor(name)}`);
        if (slice.length === 0) return;
        yield slice as unknown as Row[];
      }
    }).finally(() => connection.unsafe([...CURSORS.keys()].map((name) => `close ${cursor(name)}`).join(";")));
  } finally {
    reserved?.release();
  }
}

async function readManifest({ $client: client }: Db): Promise<Manifest> {
  const migrations = await client`select name from truetap_migrations order by name`;
  const tables = await client`
    select table_name as name, array_agg(column_name::text order by ordinal_position) as columns
    from information_schema.columns
    where table_schema = current_schema() and table_name in ${client(TABLES)} and is_generated = 'NEVER' group by 1`;
  return {
    format: FORMAT,
    version: VERSION,
    createdAt: new Date().toISOString(),
    migrations: migrations.map(({ name }) => name),
    columns: Object.fromEntries(tables.map(({ name, columns }) => [name, columns])),
  };
}

function addText(tar: Pack, name: string, text: string): Promise<void> {
  return new Promise((resolve, reject) => tar.entry({ name }, text, (error) => (error ? reject(error) : resolve())));
}

async function fill(tar: Pack, db: Db, storage: Storage): Promise<Contents & { missing: number }> {
  const contents = { runs: 0, events: 0, files: 0, missing: 0 };
  await addText(tar, MANIFEST, JSON.stringify(await readManifest(db)));
  await withSnapshot(db, async (slices) => {
    for (const table of TABLES) {
      let number = 0;
      for await (const rows of slices<{ json: string }>(table, table.includes("job") ? SLICE_JOBS : SLICE_ROWS)) {
        await addText(tar, `tables/${table}/${++number}.json`, `[${rows.map(({ json }) => json).join(",\n")}]`);
        if (table === "runs" || table === "events") contents[table] += rows.length;
      }
    }
    for await (const files of slices<{ hash: string; bytes: number; build: boolean }>(FILES, SLICE_ROWS))
      for (const { hash, bytes: size, build } of files) {
        const name = build ? buildKey(hash) : evidenceKey(hash);
        const file = await storage.get(name);
        if (file) await pipeline(file, tar.entry({ name, size }));
        contents[file ? "files" : "missing"]++;
      }
  });
  await addText(tar, END, JSON.stringify(contents));
  tar.finalize();
  return contents;
}

export async function writeBackup(db: Db, storage: Storage, output: Writable): Promise<Contents & { missing: number }> {
  const tar = pack();
  const filled = fill(tar, db, storage);
  filled.catch((error: Error) => tar.destroy(error));
  // Screenshots and builds are already compressed, so a higher level would only cost time.
  await pipeline(tar, createGzip({ level: 1 }), output).finally(() => filled.catch(() => {}));
  return filled;
}
