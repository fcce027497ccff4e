import postgres from "postgres";

const OLDEST_POSTGRES = 15;

export const PLANNING = {
  // Compiling a statement takes far longer than any of ours runs.
  jit: "off",
  // A prepared plan that was made while a table was small is still in use when a batch has filled it.
  enable_seqscan: "off",
};

export interface Connection {
  kind: "postgres" | "embedded";
  client: postgres.Sql;
  /** `onListen` is called whenever listening begins again: anything sent in between was missed. */
  listen(channel: string, onNotify: (payload: string) => void, onListen?: () => void): Promise<void>;
  close(): Promise<void>;
}

/** The database cannot be used. The message is one line, for a person. */
export class DatabaseRefused extends Error {
  constructor(what: string, cause: unknown, next: string) {
    const { message, code } = Object(cause);
    super(`${what}: ${message || code || cause}. ${next}`, { cause });
    this.name = "DatabaseRefused";
  }
}

export async function connectPostgres(url: string): Promise<Connection> {
  let client: postgres.Sql | undefined;
  try {
    client = postgres(url, {
      max: 10,
      connect_timeout: 10,
      keep_alive: 10,
      backoff: (attempts) => Math.min(0.1 * attempts, 2),
      onnotice: false,
      connection: {
        application_name: "truetap",
        TimeZone: "UTC",
        // A process that freezes inside a transaction must not hold the others' locks for long.
        idle_in_transaction_session_timeout: 60_000,
        ...PLANNING,
      },
    });
    const [server] = await client`select current_setting('server_version_num')::int / 10000 as version`;
    if (server?.version < OLDEST_POSTGRES) throw new Error(`it is version ${server?.version}`);
  } catch (cause) {
    await client?.end({ timeout: 0 });
    const next = `Check DATABASE_URL, and that Postgres ${OLDEST_POSTGRES} or later is running there.`;
    // An error from parsing the address would quote its password.
    throw new DatabaseRefused("Cannot use Postgres", client ? cause : "its address is malformed", next);
  }
  const { listen, end } = client;
  return {
    kind: "postgres",
    client,
    listen: async (channel, onNotify, onListen) => void (await listen(channel, onNotify, onListen)),
    close: () => end({ timeout: 5 }),
  };
}
