import { cn } from "@truetap/ui";
import { BatteryCharging, BatteryFull, BatteryLow, BatteryMedium, Flame } from "lucide-react";
import type { ReactNode } from "react";
import type { Phone } from "./phones";

const LOW = 0.2;
const FULL = 0.8;

export function Battery({ phone: { battery, heat, state } }: { phone: Phone }): ReactNode {
  // The last reading of a phone that has gone would pass for a live one.
  if (!battery || state === "offline") return null;
  const { level, charging } = battery;
  const draining = level < LOW ? BatteryLow : level < FULL ? BatteryMedium : BatteryFull;
  const Icon = charging ? BatteryCharging : draining;
  return (
    <span
      className={cn(
        "inline-flex shrink-0 items-center gap-1 align-top tabular-nums",
        level < LOW ? "text-red" : "text-muted",
      )}
    >
      {(heat === "serious" || heat === "critical") && (
        <Flame role="img" aria-label="Hot" size={13} className="text-red" />
      )}
      <Icon role="img" aria-label={charging ? "Battery, charging" : "Battery"} size={14} />
      {Math.round(level * 100)}%
    </span>
  );
}
