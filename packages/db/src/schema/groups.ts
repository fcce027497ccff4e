import type { PhoneSelector } from "@truetap/protocol";
import { jsonb, pgTable, text } from "drizzle-orm/pg-core";

/** A named selector. Its members are whichever phones match at the time. */
export const phoneGroups = pgTable("phone_groups", {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  selector: jsonb().$type<PhoneSelector>().notNull(),
});
