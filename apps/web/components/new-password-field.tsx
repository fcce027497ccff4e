import { Field, Input } from "@truetap/ui";
import type { ReactNode } from "react";

export function NewPasswordField({ label }: { label: string }): ReactNode {
  return (
    <Field label={label} hint="At least 10 characters.">
      <Input name="password" type="password" autoComplete="new-password" required minLength={10} maxLength={128} />
    </Field>
  );
}
