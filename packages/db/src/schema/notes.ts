import { bigserial, index, pgTable, text } from "drizzle-orm/pg-core";
import { moment, NOW } from "./columns";
import { runs } from "./runs";

/** What people have written about a run. */
export const runNotes = pgTable(
  "run_notes",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    runId: text()
      .notNull()
      .references(() => runs.id, { onDelete: "cascade" }),
    authorId: text().notNull(),
    author: text().notNull(),
    text: text().notNull(),
    at: moment().notNull().default(NOW),
  },
  (table) => [index("run_notes_by_run").on(table.runId, table.id)],
);
export type RunNote = typeof runNotes.$inferSelect;
