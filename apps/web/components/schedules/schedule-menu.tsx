"use client";

import { useMutation } from "@tanstack/react-query";
import { FormDialog, Menu, MenuItem, MenuSeparator } from "@truetap/ui";
import { Pause, Pencil, Play, Trash2, Zap } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/lib/api";
import { toastError } from "@/lib/toast-error";
import { useDialog } from "@/lib/use-dialog";
import { jobNamesOf, type Schedule, ScheduleDialog } from "./schedule-dialog";

export function ScheduleMenu({ schedule }: { schedule: Schedule }): ReactNode {
  const { id, name, enabled } = schedule;
  const trpc = useTRPC();
  const router = useRouter();
  const enable = useMutation(trpc.schedules.enable.mutationOptions({ onError: toastError }));
  const fire = useMutation(
    trpc.schedules.fire.mutationOptions({ onSuccess: ({ batchId }) => router.push(`/batches/${batchId}`) }),
  );
  const remove = useMutation(trpc.schedules.remove.mutationOptions());
  const { dialog, show } = useDialog();
  const askToFire = (): void =>
    show((close) => (
      <FormDialog
        title={`Run ${name} now?`}
        description={`It queues ${jobNamesOf(schedule).join(", ")}. Its next firing stays as it is.`}
        action="Run now"
        onClose={close}
        onSubmit={() => fire.mutateAsync({ id })}
      />
    ));
  const askToRemove = (): void =>
    show((close) => (
      <FormDialog
        danger
        title={`Delete ${name}?`}
        description="The batches that it has queued stay."
        action="Delete"
        onClose={close}
        onSubmit={() => remove.mutateAsync({ id })}
      />
    ));
  return (
    <>
      <Menu label={`Actions for ${name}`}>
        <MenuItem icon={Zap} onSelect={askToFire}>
          Run now…
        </MenuItem>
        <MenuItem
          icon={Pencil}
          onSelect={() => show((close) => <ScheduleDialog schedule={schedule} onClose={close} />)}
        >
          Edit…
        </MenuItem>
        <MenuItem icon={enabled ? Pause : Play} onSelect={() => enable.mutate({ id, enabled: !enabled })}>
          {enabled ? "Pause" : "Resume"}
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger icon={Trash2} onSelect={askToRemove}>
          Delete…
        </MenuItem>
      </Menu>
      {dialog}
    </>
  );
}
