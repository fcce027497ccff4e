"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../controls/button";
import { toast } from "../overlays/toast";

function useCopy(text: string): { copied: boolean; copy(): Promise<void> } {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toast("The browser did not allow copying. Select the text and copy it by hand.", { error: true });
    }
  }
  return { copied, copy };
}

export function CopyId({ id }: { id: string }): ReactNode {
  const { copied, copy } = useCopy(id);
  const Icon = copied ? Check : Copy;
  return (
    <button
      type="button"
      onClick={copy}
      aria-label={`Copy ${id}`}
      className="group inline-flex max-w-full select-text items-center gap-1 rounded align-middle font-mono text-muted text-xs hover:text-ink"
    >
      <span className="truncate">{id}</span>
      <Icon aria-hidden size={12} className="shrink-0 opacity-50 group-hover:opacity-100" />
    </button>
  );
}

/** A command, link or token to paste elsewhere. `label` says what it is. */
export function CopyBlock({ text, label }: { text: string; label: string }): ReactNode {
  const { copied, copy } = useCopy(text);
  return (
    <figure aria-label={label} className="flex min-w-0 items-start gap-1 rounded-md border bg-subtle p-1 text-left">
      <pre className="min-w-0 flex-1 whitespace-pre-wrap break-all px-2 py-0.5 font-mono text-ink text-xs leading-5">
        {text}
      </pre>
      <IconButton size="sm" icon={copied ? Check : Copy} label={copied ? "Copied" : "Copy"} onClick={copy} />
    </figure>
  );
}
