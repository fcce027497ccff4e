import { desc, eq, getTableColumns, ne, sql } from "drizzle-orm";
import type { Queryable } from "../database";
import { type Alert, alertOccurrences, alerts, phones } from "../schema";

export type ListedAlert = Alert & { phone: string; virtual: boolean };

/** The resolved alerts or the others, with those that nobody has acknowledged first. */
export function listAlerts(db: Queryable, resolved: boolean, limit: number): Promise<ListedAlert[]> {
  return db
    .select({ ...getTableColumns(alerts), phone: phones.name, virtual: phones.virtual })
    .from(alerts)
    .innerJoin(phones, eq(phones.id, alerts.phoneId))
    .where((resolved ? eq : ne)(alerts.state, "resolved"))
    .orderBy(...(resolved ? [] : [sql`${alerts.state} <> 'open'`]), desc(alerts.lastAt))
    .limit(limit);
}

export function occurrencesOf(
  db: Queryable,
  alertId: string,
  limit: number,
): Promise<(typeof alertOccurrences.$inferSelect & { phone: string })[]> {
  return db
    .select({ ...getTableColumns(alertOccurrences), phone: phones.name })
    .from(alertOccurrences)
    .innerJoin(phones, eq(phones.id, alertOccurrences.phoneId))
    .where(eq(alertOccurrences.alertId, alertId))
    .orderBy(desc(alertOccurrences.id))
    .limit(limit);
}
