import { type AuditDetail, auditLog, type Queryable } from "@truetap/db";

export type Audit = (action: string, subject: string, detail?: AuditDetail) => Promise<void>;

export function auditAs(db: Queryable, actor: { id: string | null; name: string }, address: string | null): Audit {
  return async (action, subject, detail = {}) => {
    await db.insert(auditLog).values({ actorId: actor.id, actor: actor.name, action, subject, detail, address });
  };
}
