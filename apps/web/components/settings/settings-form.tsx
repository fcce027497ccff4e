"use client";

import { Button, Notice, toast, useSubmit } from "@truetap/ui";
import type { ReactNode } from "react";

interface SettingsFormProps {
  action: string;
  /** Said once the change is saved. */
  done: string;
  onSubmit(form: FormData): Promise<unknown>;
  children: ReactNode;
}

export function SettingsForm({ action, done, onSubmit, children }: SettingsFormProps): ReactNode {
  const form = useSubmit(async (data) => {
    await onSubmit(data);
    toast(done);
  });
  return (
    <form onSubmit={form.submit} className="flex flex-col gap-3">
      <div className="grid gap-3 sm:grid-cols-3">{children}</div>
      {form.error && <Notice tone="red">{form.error}</Notice>}
      <Button type="submit" busy={form.busy} className="self-start">
        {action}
      </Button>
    </form>
  );
}
