import { links, NOW, users } from "@truetap/db";
import { and, desc, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { RoleName } from "../auth/actor";
import { ACTOR_COLUMNS } from "../auth/identify";
import { issueLink, issueResetLink } from "../auth/links";
import { changeRole, Email, requireFreeEmail } from "../auth/people";
import { ById } from "./inputs";
import { admin, router, viewer } from "./trpc";

const isInvitation = eq(links.purpose, "invite");

export const teamRouter = router({
  list: viewer.query(({ ctx }) =>
    ctx.db
      .select({ ...ACTOR_COLUMNS, createdAt: users.createdAt, lastSeenAt: users.lastSeenAt })
      .from(users)
      .orderBy(users.name),
  ),

  setRole: admin.input(ById.extend({ role: RoleName })).mutation(async ({ ctx, input: { id, role } }) => {
    await ctx.audit("team.set_role", await changeRole(ctx.db, id, role), { role });
    await ctx.sockets.accessChanged();
  }),

  remove: admin.input(ById).mutation(async ({ ctx, input }) => {
    await ctx.audit("team.remove", await changeRole(ctx.db, input.id, null));
    await ctx.sockets.accessChanged();
  }),

  resetLink: admin.input(ById).mutation(async ({ ctx, input }) => {
    const { email, ...link } = await issueResetLink(ctx.db, ctx.origin, eq(users.id, input.id), ctx.actor);
    await ctx.audit("team.reset_link", email);
    return link;
  }),

  invite: admin.input(z.object({ role: RoleName, email: Email.optional() })).mutation(async ({ ctx, input }) => {
    if (input.email) await requireFreeEmail(ctx.db, input.email);
    const by = { createdById: ctx.actor.id, createdBy: ctx.actor.name };
    const link = await issueLink(ctx.db, ctx.origin, { purpose: "invite", ...input, ...by });
    await ctx.audit("team.invite", input.email ?? "Anyone with the link", { role: input.role });
    return link;
  }),

  invitations: admin.query(({ ctx }) => {
    const { id, role, email, createdBy, expiresAt } = links;
    return ctx.db
      .select({ id, role, email, createdBy, expiresAt })
      .from(links)
      .where(and(isInvitation, gt(expiresAt, NOW)))
      .orderBy(desc(expiresAt));
  }),

  revokeInvitation: admin.input(ById).mutation(async ({ ctx, input }) => {
    const [link] = await ctx.db
      .delete(links)
      .where(and(isInvitation, eq(links.id, input.id)))
      .returning();
    if (link) await ctx.audit("team.revoke_invitation", link.email ?? "Anyone with the link", { role: link.role });
  }),
});
