"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Dialog, Field, FormDialog, formText, Input, Notice, toast } from "@truetap/ui";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { JobEditor, useReading } from "@/components/jobs/job-editor";
import { Loaded } from "@/components/loaded";
import { type Outputs, useTRPC } from "@/lib/api";

const TITLE = "Save as job";

export function SaveAsJob({ runId, onClose }: { runId: string; onClose(): void }): ReactNode {
  const recording = useQuery(useTRPC().control.recording.queryOptions({ runId }, { gcTime: 0, staleTime: "static" }));
  if (recording.data) return <SaveForm {...recording.data} onClose={onClose} />;
  return (
    <Dialog wide title={TITLE} onClose={onClose}>
      <Loaded query={recording} what="the recording">
        {() => null}
      </Loaded>
    </Dialog>
  );
}

function SaveForm({ source, notes, onClose }: Outputs["control"]["recording"] & { onClose(): void }): ReactNode {
  const [text, setText] = useState(source.replace(/^name:.*\n/, ""));
  const reading = useReading(text);
  const save = useMutation(
    useTRPC().jobs.save.mutationOptions({
      onSuccess: ({ id, name }) =>
        toast(
          <>
            Saved{" "}
            <Link href={`/jobs/${id}`} className="link">
              {name}
            </Link>
          </>,
        ),
    }),
  );
  return (
    <FormDialog
      wide
      title={TITLE}
      description="Targets are named by their text, so the job runs on other phones. Each expect is what a witness saw appear."
      action="Save job"
      onClose={onClose}
      disabled={!reading?.job}
      onSubmit={(form) =>
        save.mutateAsync({ source: `name: ${JSON.stringify(formText(form, "name").trim())}\n${text}` })
      }
    >
      <Field label="Name">
        <Input name="name" required autoFocus maxLength={200} autoComplete="off" placeholder="Set an alarm" />
      </Field>
      <JobEditor value={text} reading={reading} onChange={setText} className="h-80" />
      {notes.length > 0 && <Notice tone="amber">{notes.join("\n")}</Notice>}
    </FormDialog>
  );
}
