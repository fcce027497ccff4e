import type { FrameQuality } from "@truetap/protocol";
import { sql } from "drizzle-orm";
import type { Queryable } from "../database";
import { asJson, rows, textArray } from "../sql";

export interface Watch {
  phoneId: string;
  quality: FrameQuality;
}

export interface PlacedWatch extends Watch {
  dashboardId: string;
  hostId: string;
  rigKey: string;
}

/** Replaces what this process's viewers watch, and gives whether that changed anything. */
export async function replaceWatches(db: Queryable, dashboardId: string, watches: Watch[]): Promise<boolean> {
  const changes = await rows(
    db,
    sql`with dropped as (
      delete from frame_watches where dashboard_id = ${dashboardId}
        and phone_id <> all(${textArray(watches.map(({ phoneId }) => phoneId))}) returning 1
    ), added as (
      insert into frame_watches (dashboard_id, phone_id, quality)
      select ${dashboardId}, "phoneId", quality from jsonb_to_recordset(${asJson(watches)}) watch("phoneId" text, quality text)
      on conflict (dashboard_id, phone_id) do update set quality = excluded.quality
      where frame_watches.quality <> excluded.quality returning 1
    )
    select from dropped union all select from added`,
  );
  return changes.length > 0;
}

/** Everything that anyone watches on these hosts. It also drops this process's frames that nobody elsewhere watches. */
export function watchesOn(db: Queryable, dashboardId: string, hostIds: string[]): Promise<PlacedWatch[]> {
  return rows(
    db,
    sql`with watch as (
      select watch.*, host_id, rig_key from frame_watches watch
      join phones on phones.id = phone_id join hosts on hosts.id = host_id
      where host_id = any(${textArray(hostIds)}) and token_hash is not null
    ), unwatched as (
      delete from frames where dashboard_id = ${dashboardId}
        and phone_id not in (select phone_id from watch where dashboard_id <> ${dashboardId})
    )
    select * from watch order by phone_id`,
  );
}

export async function putFrame(db: Queryable, dashboardId: string, phoneId: string, jpeg: Uint8Array): Promise<void> {
  await rows(
    db,
    sql`insert into frames (phone_id, dashboard_id, jpeg) values (${phoneId}, ${dashboardId}, ${sql.param(jpeg)})
    on conflict (phone_id) do update set dashboard_id = excluded.dashboard_id, jpeg = excluded.jpeg`,
  );
}

export function framesOf(db: Queryable, phoneIds: string[]): Promise<{ phoneId: string; jpeg: Uint8Array }[]> {
  return rows(db, sql`select phone_id, jpeg from frames where phone_id = any(${textArray(phoneIds)})`);
}
