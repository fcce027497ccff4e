import { cn, Panel, RelativeTime, TONES } from "@truetap/ui";
import type { ReactNode } from "react";
import { FACTS, factHolds, factLook } from "@/components/fleet/facts";
import type { Outputs } from "@/lib/api";

export type PhoneDetail = Outputs["phones"]["get"];

export function Health({ phone }: { phone: PhoneDetail }): ReactNode {
  return (
    <Panel title="Health" description="Connected is not healthy, so each fact has its own read and its own age." flush>
      <ul className="divide-y">
        {FACTS.map(({ fact, word, icon: Icon, good, bad }) => {
          const holds = factHolds(phone, fact);
          const look = factLook(holds);
          const reading =
            fact === "host" ? { ok: holds, at: holds ? null : phone.hostSeenAt, detail: null } : phone.readings[fact];
          const unread = fact === "cable" && !phone.managed ? "Not visible through --wda" : "Not read yet";
          const said = reading.ok === null ? unread : (reading.detail ?? (reading.ok ? good : bad));
          return (
            <li key={fact} className="flex items-start gap-2 px-3 py-1.5">
              <Icon aria-hidden size={14} className="mt-0.75 shrink-0 text-muted" />
              <span className="w-14 shrink-0 font-medium">{word}</span>
              <look.icon
                role="img"
                aria-label={look.word}
                size={14}
                strokeWidth={2.5}
                className={cn("mt-0.75 shrink-0", TONES[look.tone].text)}
              />
              <span
                className={cn(
                  "wrap-anywhere min-w-0 flex-1 first-letter:uppercase",
                  holds === null && "text-muted",
                  holds === false && "text-red",
                )}
              >
                {holds === null && reading.ok !== null ? `Last heard: ${said}` : said}
              </span>
              <span className="text-muted">{reading.at ? <RelativeTime at={reading.at} /> : holds && "now"}</span>
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
