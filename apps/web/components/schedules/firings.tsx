"use client";

import { useQuery } from "@tanstack/react-query";
import { Dialog, EmptyState, formatDateTime, StatusBadge } from "@truetap/ui";
import { CalendarClock } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Loaded } from "@/components/loaded";
import { useTRPC } from "@/lib/api";
import type { Schedule } from "./schedule-dialog";

export function FiringsDialog({ schedule: { id, name }, onClose }: { schedule: Schedule; onClose(): void }): ReactNode {
  const firings = useQuery(useTRPC().schedules.firings.queryOptions({ id }));
  return (
    <Dialog
      wide
      title={`Firings of ${name}`}
      description="A firing that was missed is listed, and is not made up for."
      onClose={onClose}
    >
      <Loaded query={firings} what="its firings">
        {(all) =>
          all.length === 0 ? (
            <EmptyState icon={CalendarClock} title="Its time has not come yet" />
          ) : (
            <ol className="divide-y rounded-lg border">
              {all.map(({ dueAt, result, message, batchId }) => (
                <li key={dueAt} className="flex flex-wrap gap-x-4 px-3 py-1.5">
                  <span className="w-20">
                    <StatusBadge plain status={result} />
                  </span>
                  <span className="tabular-nums">{formatDateTime(dueAt)}</span>
                  <span className="wrap-anywhere min-w-0 flex-1 basis-48 text-muted">
                    {batchId ? (
                      <Link href={`/batches/${batchId}`} prefetch={false} className="link">
                        Its batch
                      </Link>
                    ) : (
                      message
                    )}
                  </span>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Dialog>
  );
}
