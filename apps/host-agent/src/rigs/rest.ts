import type { Trouble } from "@truetap/device/mac";
import type { RigReport } from "@truetap/protocol";

const REST_BELOW_LEVEL = 0.1;
/** Higher than the level that starts a rest, so that a phone does not take one run for each percent. */
const RESUME_AT_LEVEL = 0.2;

export type Vitals = Pick<RigReport, "battery" | "heat">;

/** Why the phone should take no work for now. `restingFor` is the cause of the rest it is already taking. */
export function restReason({ battery, heat }: Vitals, restingFor: string | null): Trouble | null {
  if (heat === "serious" || heat === "critical") {
    return {
      cause: "phone_hot",
      message: `The phone reports ${heat} heat.`,
      remedy: "It rests until it has cooled. Take it out of its case and lower its brightness.",
      person: false,
    };
  }
  if (battery && battery.level < (restingFor === "battery_low" ? RESUME_AT_LEVEL : REST_BELOW_LEVEL)) {
    const until = `It rests until it reaches ${RESUME_AT_LEVEL * 100}%.`;
    return {
      cause: "battery_low",
      message: `The battery is at ${Math.round(battery.level * 100)}%.`,
      remedy: battery.charging ? until : `It is not charging: use a powered hub or another port. ${until}`,
      person: !battery.charging,
    };
  }
  return null;
}
