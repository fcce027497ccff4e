import { cn, TONES, type Tone } from "@truetap/ui";
import { Cable, Check, CircleHelp, Cpu, Laptop, LockOpen, type LucideIcon, Pointer, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Phone } from "./phones";

export type FactName = "host" | keyof Phone["facts"];

/** In the order in which each depends on the one before. */
export const FACTS: { fact: FactName; word: string; icon: LucideIcon; good: string; bad: string }[] = [
  { fact: "host", word: "Host", icon: Laptop, good: "Heartbeat arriving", bad: "Silent" },
  { fact: "cable", word: "Cable", icon: Cable, good: "Seen on USB", bad: "Not seen on USB" },
  { fact: "runner", word: "Runner", icon: Cpu, good: "Answered over HTTP", bad: "Not answering" },
  { fact: "lock", word: "Lock", icon: LockOpen, good: "Unlocked", bad: "Locked" },
  {
    fact: "input",
    word: "Input",
    icon: Pointer,
    good: "Input reached the screen",
    bad: "Input did not reach the screen",
  },
];

/** Null when it is not known. A silent host's last word on a rig is no longer a fact. */
export function factHolds(phone: Phone, fact: FactName): boolean | null {
  if (fact === "host") return phone.hostOnline;
  return phone.hostOnline ? phone.facts[fact] : null;
}

export function factLook(holds: boolean | null): { tone: Tone; icon: LucideIcon; word: string } {
  if (holds === null) return { tone: "grey", icon: CircleHelp, word: "Not known" };
  return holds ? { tone: "green", icon: Check, word: "Good" } : { tone: "red", icon: X, word: "Bad" };
}

/** The five facts at a glance. One that does not hold changes shape as well as colour. */
export function FactStrip({ phone }: { phone: Phone }): ReactNode {
  return (
    <ul aria-label="Health" className="-ml-0.5 flex">
      {FACTS.map(({ fact, word, icon: Icon, good, bad }) => {
        const holds = factHolds(phone, fact);
        const label = `${word}: ${holds === null ? "Not known" : holds ? good : bad}`;
        return (
          <li
            key={fact}
            title={label}
            className={cn(
              "rounded-full p-0.5",
              holds === false ? "bg-red text-surface" : TONES[factLook(holds).tone].text,
              holds === null && "opacity-40",
            )}
          >
            <Icon role="img" aria-label={label} size={13} />
          </li>
        );
      })}
    </ul>
  );
}
