import { databaseTime, forgetOtherRigs, greetHost, lockUnlisted } from "@truetap/db/fleet";
import type { HostMessage } from "@truetap/protocol";
import { type FleetContext, transact } from "../scheduler/context";
import { loseAttempts } from "../scheduler/endings";
import { neverBegan, withdraw } from "../scheduler/offers";

export type Hello = Extract<HostMessage, { type: "hello" }>;

export interface Arrival {
  hostId: string;
  connectionId: string;
  /** When the socket opened, on this process's monotonic clock. */
  openedAt: number;
}

export interface Greeted {
  name: string;
  /** Database time less this process's wall time. */
  skewMs: number;
}

/** Makes this socket the host's, and settles the attempts that the host no longer holds. Null if it may not speak. */
export async function greet(context: FleetContext, arrival: Arrival, hello: Hello): Promise<Greeted | null> {
  const { clock, dashboardId, db } = context;
  const { hostId, connectionId, openedAt } = arrival;
  const now = await databaseTime(db);
  const skewMs = now - clock.now();
  // Measured after the answer, so it errs early: a hello that was held up cannot disown what started since.
  const connectedAt = new Date(now - Math.ceil(clock.monotonic() - openedAt));

  const name = await transact(context, async (tx) => {
    const name = await greetHost(tx.db, { ...hello, hostId, connectionId, dashboardId, connectedAt });
    if (name === null) return null;
    await forgetOtherRigs(
      tx.db,
      hostId,
      hello.rigs.map(({ key }) => key),
    );
    tx.announce("host", hostId);
    tx.announce("phone");
    return name;
  });
  if (name === null) return null;

  await transact(context, async (tx) => {
    const unlisted = await lockUnlisted(tx.db, hostId, hello.attempts, connectedAt);
    const unbegun = unlisted.filter((attempt) => neverBegan(attempt, { hostId, outboxId: hello.outboxId }));
    await withdraw(tx, unbegun);
    const forgotten = unlisted.filter((attempt) => !unbegun.includes(attempt));
    await loseAttempts(tx, forgotten, "Its host came back with no record of it. The phone may have been touched");
  });
  return { name, skewMs };
}
