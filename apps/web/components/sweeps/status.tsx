import type { SweepSummary } from "@truetap/protocol";
import { Badge, StatusBadge } from "@truetap/ui";
import { Flag } from "lucide-react";
import type { ReactNode } from "react";

export function SweepStatus({ status }: Pick<SweepSummary, "status">): ReactNode {
  if (status !== "finished") return <StatusBadge status={status} />;
  return (
    <Badge title="Every run has ended">
      <Flag aria-hidden size={12} strokeWidth={2.5} />
      Finished
    </Badge>
  );
}
