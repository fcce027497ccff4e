import { bigserial, boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import type { AlertKind } from "./alerts";
import { moment, NOW } from "./columns";

/** Where alerts are sent. */
export const destinations = pgTable("destinations", {
  id: text().primaryKey(),
  name: text().notNull(),
  kind: text().$type<"webhook" | "slack">().notNull(),
  /** Only the origin. A webhook's path is often its password, so the whole address is sealed. */
  address: text().notNull(),
  sealedUrl: text().notNull(),
  sealedSigningSecret: text(),
  alertKinds: text().array().$type<AlertKind[]>().notNull(),
  enabled: boolean().notNull().default(true),
  createdAt: moment().notNull().default(NOW),
});
export type Destination = typeof destinations.$inferSelect;

/** One row for each try. */
export const deliveries = pgTable(
  "deliveries",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    destinationId: text()
      .notNull()
      .references(() => destinations.id, { onDelete: "cascade" }),
    at: moment().notNull().default(NOW),
    event: text().notNull(),
    alertId: text(),
    attempt: integer().notNull(),
    ok: boolean().notNull(),
    /** Null when nothing answered. */
    status: integer(),
    message: text().notNull(),
    durationMs: integer().notNull(),
  },
  (table) => [index("deliveries_by_destination").on(table.destinationId, table.id)],
);
