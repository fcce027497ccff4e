"use client";

import { Button } from "@truetap/ui";
import { Play } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { useCan } from "@/lib/session";
import { RunForm, type RunFormProps } from "./run-form";

type QueueButtonProps = Omit<RunFormProps, "onClose"> & ComponentProps<typeof Button>;

/** Opens the run form over whatever page it is on. */
export function QueueButton({ initial, source, children = "Queue a run", ...button }: QueueButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  if (!useCan("member")) return null;
  return (
    <>
      <Button variant="primary" icon={Play} {...button} onClick={() => setOpen(true)}>
        {children}
      </Button>
      {open && <RunForm initial={initial} source={source} onClose={() => setOpen(false)} />}
    </>
  );
}
