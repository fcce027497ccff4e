import type { PhoneState } from "@truetap/protocol";
import { sql } from "drizzle-orm";

/** What people see of a phone. For a query that joins `phones` to `hosts`. */
export const phoneState = sql<PhoneState>`case
  when not hosts.online or phones.rig_state = 'offline' then 'offline'
  when phones.rig_state in ('needs_person', 'recovering') then phones.rig_state
  when exists (select from attempts live where live.phone_id = phones.id and live.state in ('offered', 'started')) then 'busy'
  when phones.hold is not null or hosts.hold is not null then 'paused'
  when phones.rig_state = 'ready' and not phones.input_proven then 'recovering'
  else phones.rig_state
end`;

export const phoneCause = sql<string | null>`case
  when hosts.revoked_at is not null then 'host_revoked'
  when not hosts.online and phones.rig_state <> 'offline' then 'host_lost'
  else phones.cause
end`;
