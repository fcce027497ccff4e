import { sql } from "drizzle-orm";
import { type PgTimestampBuilderInitial, timestamp } from "drizzle-orm/pg-core";

/** Database time. Every process judges leases and schedules by this one clock, which a test can replace. */
export const NOW = sql<Date>`truetap_now()`;

export function moment(): PgTimestampBuilderInitial<""> {
  return timestamp({ withTimezone: true, precision: 3 });
}
