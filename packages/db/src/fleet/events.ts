import type { RunEvent } from "@truetap/protocol";
import { sql } from "drizzle-orm";
import type { Queryable } from "../database";
import { asJson, rows } from "../sql";

/** The next events of one attempt, in order and with no gap. */
export interface Appended {
  id: string;
  lastSeq: number;
  events: RunEvent[];
  /** The hashes that they name. */
  evidence: string[];
}

/** One statement and one JSON parameter for any number of attempts: several times faster than a row of parameters each. */
export async function appendEvents(db: Queryable, appended: Appended[]): Promise<void> {
  await rows(
    db,
    sql`with appended as (
      select * from jsonb_to_recordset(${asJson(appended)}) appended(id text, "lastSeq" int, events jsonb, evidence jsonb)
    ), stored as (
      insert into events (attempt_id, seq, type, body)
      select id, (event ->> 'seq')::int, event ->> 'type', event from appended, jsonb_array_elements(events) event
    ), named as (
      insert into attempt_evidence (attempt_id, hash)
      select id, hash from appended, jsonb_array_elements_text(evidence) hash on conflict do nothing
    )
    update attempts set last_seq = "lastSeq" from appended where attempts.id = appended.id`,
  );
}
