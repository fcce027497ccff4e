import { type Database, type Db, openDatabase } from "@truetap/db";
import { drizzle } from "drizzle-orm/postgres-js";
import type { ReservedSql, Sql } from "postgres";
import { EPOCH, type Life } from "./life";
import type { World } from "./world";

type Statement = (text: string, values?: never[], options?: object) => Promise<unknown> & { values(): unknown };

const lost = (): Error => Object.assign(new Error("The connection was reset"), { code: "ECONNRESET" });

/**
 * Real Postgres on the world's time. Transactions take turns on one connection, which is what makes them replay;
 * races between transactions are tested with real processes instead.
 */
export class SimulatedDatabase {
  down = false;
  /** The chance that a commit is done and its answer lost. */
  flakiness = 0;
  slowMs = 0;
  skewMs = 0;
  private turn: Promise<unknown> = Promise.resolve();
  private setTo = 0;
  private readonly listeners = new Map<Life, (payload: string) => void>();

  private constructor(
    private readonly world: World,
    private readonly real: Database,
    private readonly connection: ReservedSql,
  ) {}

  static async open(world: World, url: string): Promise<SimulatedDatabase> {
    const real = await openDatabase({ url, dir: "" });
    const connection = await real.db.$client.reserve();
    await connection`create or replace function truetap_now() returns timestamptz stable language sql
      as $$select current_setting('truetap.now')::timestamptz$$`;
    return new SimulatedDatabase(world, real, connection);
  }

  /** For the checker, which no fault touches. */
  read<Row>(text: string): Promise<Row[]> {
    return this.inTurn(() => this.execute(() => this.connection.unsafe<Row[]>(text)));
  }

  /** The database as one dashboard process sees it. */
  connect(life: Life): Database {
    life.onDeath.add(() => this.listeners.delete(life));
    const alone = this.statements((run) =>
      life.told(
        this.inTurn(() => this.answer(run, true)),
        this.latency(),
      ),
    );
    const client = {
      options: { parsers: {}, serializers: {} },
      unsafe: (text: string, values: never[], options: object) =>
        text.includes("pg_notify") ? this.notify(`${values[1]}`) : alone(text, values, options),
      begin: (work: (tx: object) => Promise<unknown>) => life.told(this.inTurn(() => this.transaction(life, work))),
    };
    return {
      kind: "postgres",
      db: drizzle({ client: client as unknown as Sql, casing: "snake_case" }) as Db,
      listen: async (_channel, onNotify) => void this.listeners.set(life, onNotify),
      close: async () => {},
    };
  }

  async close(): Promise<void> {
    await this.connection`rollback`;
    this.connection.release();
    await this.real.close();
  }

  private latency(): number {
    return this.world.int(0, 1 + this.slowMs);
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  private execute<T>(run: () => PromiseLike<T>): Promise<T> {
    return this.world.outside(async () => {
      const now = EPOCH + this.world.now + this.skewMs;
      const time = new Date(now).toISOString();
      const set = now !== this.setTo && this.connection`select set_config('truetap.now', ${time}, false)`.execute();
      this.setTo = now;
      return (await Promise.all([set, run()]))[1];
    });
  }

  private async answer<T>(run: () => PromiseLike<T>, commits: boolean): Promise<T> {
    if (this.down) throw lost();
    const result = await this.execute(run);
    if (commits && this.flakiness > 0 && this.world.chance(this.flakiness)) throw lost();
    return result;
  }

  private statements(send: (run: () => PromiseLike<unknown>) => Promise<unknown>): Statement {
    return (text, values, options) => {
      let asArrays = false;
      const result = send(() => {
        const query = this.connection.unsafe(text, values, options);
        return asArrays ? query.values() : query;
      });
      const askForArrays = (): unknown => {
        asArrays = true;
        return result;
      };
      return Object.assign(result, { values: askForArrays });
    };
  }

  private async transaction(life: Life, work: (tx: object) => Promise<unknown>): Promise<unknown> {
    if (!life.alive) throw lost();
    const unsafe = this.statements((run) => life.told(this.answer(run, false), this.latency()));
    const savepoint = async (inner: typeof work): Promise<unknown> => {
      await unsafe("savepoint nested");
      return inner({ unsafe }).catch((error) => unsafe("rollback to nested").then(() => Promise.reject(error)));
    };
    let die = (): void => {};
    const death = new Promise((_, reject) => (die = () => reject(lost())));
    death.catch(() => {});
    life.onDeath.add(die);
    try {
      await this.answer(() => this.connection`begin`, false);
      const result = await Promise.race([death, work({ unsafe, savepoint })]);
      await this.answer(() => this.connection`commit`, true);
      return result;
    } catch (error) {
      await this.world.outside(() => this.connection`rollback`);
      // A rollback also takes back the time that was set inside it.
      this.setTo = 0;
      throw error;
    } finally {
      life.onDeath.delete(die);
    }
  }

  /** A nudge is only ever a nudge, so some are always lost. */
  private async notify(payload: string): Promise<[]> {
    if (this.down) throw lost();
    for (const [life, hear] of this.listeners) if (this.world.chance(0.9)) life.after(2, () => hear(payload));
    return [];
  }
}
