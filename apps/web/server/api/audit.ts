import { auditLog } from "@truetap/db";
import { and, desc, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { admin, router } from "./trpc";

const PAGE = 100;

export const auditRouter = router({
  list: admin
    .input(z.object({ cursor: z.int().nullish(), search: z.string().trim().max(200).optional() }).default({}))
    .query(async ({ ctx, input: { cursor, search } }) => {
      const { id, actor, action, subject } = auditLog;
      const found = sql`strpos(lower(concat_ws(' ', ${actor}, ${action}, ${subject})), lower(${search})) > 0`;
      const rows = await ctx.db
        .select()
        .from(auditLog)
        .where(and(cursor ? lt(id, cursor) : undefined, search ? found : undefined))
        .orderBy(desc(id))
        .limit(PAGE + 1);
      const entries = rows.slice(0, PAGE);
      return { entries, nextCursor: rows.length > PAGE ? (entries.at(-1)?.id ?? null) : null };
    }),
});
