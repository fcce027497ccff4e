import { secrets } from "@truetap/db";
import { VARIABLE_NAME } from "@truetap/protocol";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { LIMITS } from "../limits";
import { storeSecret } from "../secrets/secrets";
import { admin, member, router } from "./trpc";

const name = z.string().max(100).regex(VARIABLE_NAME, "must be letters, digits and _, and not start with a digit");
const value = z
  .string()
  .min(1, "must not be empty")
  .max(LIMITS.secretCharacters, `must have ${LIMITS.secretCharacters} characters at most`);

export const secretsRouter = router({
  /** `readable` is false for a secret that was encrypted with another key. */
  list: member.query(async ({ ctx }) => {
    const rows = await ctx.db.select().from(secrets).orderBy(secrets.name);
    return rows.map(({ sealed, ...secret }) => ({ ...secret, readable: ctx.vault.canOpen(sealed) }));
  }),

  set: admin.input(z.object({ name, value })).mutation(async ({ ctx, input }) => {
    await storeSecret(ctx.db, ctx.vault, input.name, input.value, ctx.actor.name);
    await ctx.audit("secret.set", input.name);
  }),

  remove: admin.input(z.object({ name })).mutation(async ({ ctx, input }) => {
    const [removed] = await ctx.db.delete(secrets).where(eq(secrets.name, input.name)).returning();
    if (removed) await ctx.audit("secret.remove", input.name);
  }),
});
