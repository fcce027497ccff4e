import type { PhoneSelector } from "@truetap/protocol";

export function describeRule({ model, ios, tags = [] }: PhoneSelector): string {
  return (
    [model, ios && `iOS ${ios}`, tags.length > 0 && `tagged ${tags.join(" and ")}`].filter(Boolean).join(", ") ||
    "Every phone"
  );
}
