"use client";

import { Button, EmptyState, Panel, RelativeTime, type Status, StatusBadge } from "@truetap/ui";
import { History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Loadable, Loaded } from "./loaded";
import { StateStrip } from "./state-strip";

const SHOWN_AT_FIRST = 8;

interface Change {
  id: number;
  at: string;
  to: Status;
  message: string;
}

/** A phone's or a host's changes of state, newest first. */
export function HealthHistory({ query }: { query: Loadable<readonly Change[]> }): ReactNode {
  const [all, setAll] = useState(false);
  const toggle = (query.data?.length ?? 0) > SHOWN_AT_FIRST && (
    <Button size="sm" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : "Show all"}
    </Button>
  );
  return (
    <Panel title="Health history" actions={toggle} flush>
      <Loaded query={query} what="the health history">
        {(changes) =>
          changes.length === 0 ? (
            <EmptyState icon={History} title="Nothing has changed yet" />
          ) : (
            <>
              <StateStrip changes={changes} />
              <ol className="divide-y">
                {changes.slice(0, all ? undefined : SHOWN_AT_FIRST).map(({ id, at, to, message }) => (
                  <li key={id} className="flex flex-wrap items-start gap-x-3 px-3 py-1.5">
                    <span className="w-30 shrink-0 max-sm:flex-1">
                      <StatusBadge plain status={to} />
                    </span>
                    <span className="wrap-anywhere min-w-0 flex-1 first-letter:uppercase max-sm:order-last max-sm:basis-full">
                      {message}
                    </span>
                    <span className="text-muted">
                      <RelativeTime at={at} />
                    </span>
                  </li>
                ))}
              </ol>
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
