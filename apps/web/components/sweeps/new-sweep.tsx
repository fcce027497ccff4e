"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Checkbox, Field, FormDialog, formText, Input } from "@truetap/ui";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Loaded } from "@/components/loaded";
import { useTRPC } from "@/lib/api";

interface ChoicesProps {
  legend: string;
  name: string;
  options: string[];
  /** Says how to get some, when there are none. */
  children: ReactNode;
}

function Choices({ legend, name, options, children }: ChoicesProps): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">{legend}</legend>
      <div className="wrap-anywhere flex max-h-48 flex-col gap-1.5 overflow-y-auto">
        {options.length === 0 && <p className="text-muted">{children}</p>}
        {options.map((option) => (
          <Checkbox key={option} name={name} value={option} defaultChecked>
            {option}
          </Checkbox>
        ))}
      </div>
    </fieldset>
  );
}

export function NewSweep({ onClose }: { onClose(): void }): ReactNode {
  const trpc = useTRPC();
  const router = useRouter();
  const choices = useQuery(trpc.sweeps.choices.queryOptions());
  const queue = useMutation(trpc.sweeps.queue.mutationOptions());
  // Submitting again after a lost reply gives the same sweep.
  const [idempotencyKey] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join("-"));

  async function submit(form: FormData): Promise<void> {
    const [tasks = [], models = []] = ["task", "model"].map((name) => form.getAll(name).map(String));
    if (tasks.length === 0 || models.length === 0) throw new Error("Choose at least one task and one model.");
    const { id } = await queue.mutateAsync({
      name: formText(form, "name").trim() || undefined,
      tasks: tasks.map((saved) => ({ saved })),
      models,
      repeats: Number(formText(form, "repeats")),
      idempotencyKey,
    });
    router.push(`/sweeps/${id}`);
  }

  return (
    <FormDialog
      title="New sweep"
      description="Each model gets each task, in turns. Their providers bill you for the tokens."
      action="Start sweep"
      disabled={!choices.data?.tasks.length || !choices.data.models.length}
      onClose={onClose}
      onSubmit={submit}
    >
      <Loaded query={choices} what="the tasks and models">
        {({ tasks, models }) => (
          <>
            <Choices legend="Tasks" name="task" options={tasks}>
              No saved job has an agent step. Save one, or paste a phoneshell task, on the Jobs page.
            </Choices>
            <Choices legend="Models" name="model" options={models}>
              No host offers a model. List them in models.json in a host agent's data folder, and restart it.
            </Choices>
          </>
        )}
      </Loaded>
      <div className="grid grid-cols-[1fr_6rem] gap-3">
        <Field label="Name">
          <Input name="name" maxLength={200} placeholder="Optional" />
        </Field>
        <Field label="Repeats">
          <Input name="repeats" type="number" required min={1} defaultValue={5} />
        </Field>
      </div>
    </FormDialog>
  );
}
