import type { PhoneState } from "@truetap/protocol";
import type { Status } from "@truetap/ui";
import type { Outputs } from "@/lib/api";

export type Phone = Outputs["phones"]["list"][number];

/** Whatever needs a person comes first. */
export const STATES_BY_URGENCY: PhoneState[] = ["needs_person", "offline", "recovering", "busy", "ready", "paused"];

export const NO_FILTERS = { q: "", state: "", host: "", tag: "", model: "", ios: "" };
export type Filters = typeof NO_FILTERS;

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;

export function inTrouble({ state }: Phone): boolean {
  return state === "needs_person" || state === "offline" || state === "recovering";
}

/** Phones in service keep their places by name, so the wall does not shuffle as runs start and end. */
export function sortPhones(phones: readonly Phone[]): Phone[] {
  const rank = (phone: Phone): number => STATES_BY_URGENCY.indexOf(inTrouble(phone) ? phone.state : "ready");
  return phones.toSorted((a, b) => rank(a) - rank(b) || byName(a.name, b.name));
}

export function filterPhones(phones: readonly Phone[], { q, state, host, tag, model, ios }: Filters): Phone[] {
  const words = q.toLowerCase().split(/\s+/);
  return phones.filter((phone) => {
    const text = [phone.name, phone.udid, phone.host, phone.model, phone.ios, ...phone.tags].join(" ").toLowerCase();
    return (
      words.every((word) => text.includes(word)) &&
      (!state || phone.state === state) &&
      (!host || phone.host === host) &&
      (!tag || phone.tags.includes(tag)) &&
      (!model || phone.model === model) &&
      (!ios || phone.ios === ios)
    );
  });
}

export function phoneStatus({ state, hold }: Phone): Status {
  return state === "busy" && hold ? "draining" : state;
}

export function describeHardware({ model, ios }: Phone): string {
  return [model, ios && `iOS ${ios}`].filter(Boolean).join(" · ");
}

/** What a person must do for a phone in trouble, or what its host is already doing. */
export function remedyFor(phone: Phone): string {
  if (!phone.hostOnline) return `${phone.host} is silent. Check that it is awake, online and running truetap-agent.`;
  return phone.remedy ?? (phone.state === "offline" ? `Plug it back into ${phone.host}.` : "Its host is checking it.");
}
