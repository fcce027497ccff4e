"use client";

import { Field, Select } from "@truetap/ui";
import type { ReactNode } from "react";
import { ROLES, type Role } from "@/lib/roles";

export function RoleField({ role, onChange }: { role: Role; onChange(role: Role): void }): ReactNode {
  return (
    <Field label="Role" hint={ROLES[role].meaning}>
      <Select value={role} onChange={(event) => onChange(event.target.value as Role)}>
        {Object.entries(ROLES).map(([value, { word }]) => (
          <option key={value} value={value}>
            {word}
          </option>
        ))}
      </Select>
    </Field>
  );
}
