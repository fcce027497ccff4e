import type { Job } from "@truetap/protocol";
import { integer, json, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment, NOW } from "./columns";

/** The library of saved jobs. */
export const jobs = pgTable("jobs", {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  // From here to `version`, as of the latest version.
  description: text(),
  tags: text().array().notNull().default([]),
  version: integer().notNull(),
  createdAt: moment().notNull().default(NOW),
  updatedAt: moment().notNull().default(NOW),
  archivedAt: moment(),
});

export const jobVersions = pgTable(
  "job_versions",
  {
    jobId: text()
      .notNull()
      .references(() => jobs.id, { onDelete: "cascade" }),
    version: integer().notNull(),
    /** As its author typed it. */
    source: text().notNull(),
    job: json().$type<Job>().notNull(),
    savedBy: text().notNull(),
    savedAt: moment().notNull().default(NOW),
  },
  (table) => [primaryKey({ columns: [table.jobId, table.version] })],
);

/** The copy that runs freeze, stored once however many share it. */
export const frozenJobs = pgTable("frozen_jobs", {
  hash: text().primaryKey(),
  job: json().$type<Job>().notNull(),
});
