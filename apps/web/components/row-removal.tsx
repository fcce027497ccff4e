"use client";

import { FormDialog, IconButton } from "@truetap/ui";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

interface RowRemovalProps {
  verb: "Delete" | "Revoke";
  name: string;
  /** What follows from it. */
  consequence: string;
  onConfirm(): Promise<unknown>;
}

/** A row's bin, which asks first. */
export function RowRemoval({ verb, name, consequence, onConfirm }: RowRemovalProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton
        size="sm"
        icon={Trash2}
        label={`${verb} ${name}`}
        className="align-middle"
        onClick={() => setAsking(true)}
      />
      {asking && (
        <FormDialog
          danger
          title={`${verb} ${name}?`}
          description={consequence}
          action={verb}
          onClose={() => setAsking(false)}
          onSubmit={onConfirm}
        />
      )}
    </>
  );
}
