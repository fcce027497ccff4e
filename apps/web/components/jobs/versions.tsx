"use client";

import { useQuery } from "@tanstack/react-query";
import { Button, cn, Dialog, DialogActions, Panel, RelativeTime } from "@truetap/ui";
import { diffLines } from "diff";
import type { ReactNode } from "react";
import { Loaded } from "@/components/loaded";
import { useTRPC } from "@/lib/api";
import { useUrlState } from "@/lib/url-state";
import type { SavedJob } from "./job-workspace";

const EDITS_MAX = 2000;

interface VersionsProps {
  job: SavedJob;
  /** Puts an old version's text in the editor. */
  onUse?(source: string): void;
}

export function Versions({ job, onUse }: VersionsProps): ReactNode {
  const { values, set } = useUrlState({ version: "" });
  return (
    <Panel flush title="Versions" className="shrink-0">
      <ol className="max-h-44 divide-y overflow-y-auto">
        {job.versions.map(({ version, savedBy, savedAt }) => (
          <li key={version}>
            <button
              type="button"
              onClick={() => set({ version: `${version}` })}
              className="flex h-8 w-full items-center gap-3 px-3 text-left -outline-offset-2 hover:bg-canvas"
            >
              <span className="whitespace-nowrap font-medium tabular-nums">Version {version}</span>
              <span className="flex-1 truncate text-muted">{savedBy}</span>
              <span className="text-muted">
                <RelativeTime at={savedAt} />
              </span>
            </button>
          </li>
        ))}
      </ol>
      {values.version && (
        <VersionDialog job={job} version={Number(values.version)} onUse={onUse} onClose={() => set({ version: "" })} />
      )}
    </Panel>
  );
}

function VersionDialog({
  job,
  version,
  onUse,
  onClose,
}: VersionsProps & { version: number; onClose(): void }): ReactNode {
  const query = useQuery(useTRPC().jobs.version.queryOptions({ id: job.id, version }, { staleTime: "static" }));
  return (
    <Dialog
      wide
      title={`Version ${version} of ${job.name}`}
      description={version > 1 && `With what changed since version ${version - 1}.`}
      onClose={onClose}
    >
      <Loaded query={query} what="this version">
        {({ source, previous }) => (
          <>
            <Changes from={previous ?? source} to={source} />
            {onUse && version !== job.version && (
              <DialogActions>
                <Button
                  variant="primary"
                  onClick={() => {
                    onUse(source);
                    onClose();
                  }}
                >
                  Put this text in the editor
                </Button>
              </DialogActions>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Changes({ from, to }: { from: string; to: string }): ReactNode {
  const parts = diffLines(from, to, { maxEditLength: EDITS_MAX, stripTrailingCr: true }) ?? diffLines(to, to);
  return (
    <pre className="wrap-anywhere whitespace-pre-wrap rounded-md border py-1.5 text-xs leading-5">
      {parts.map(({ added, removed, value }, place) => {
        const Tag = added ? "ins" : removed ? "del" : "span";
        return (
          <Tag
            // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place
            key={place}
            className={cn("block px-2 no-underline", added && "bg-green-soft", removed && "bg-red-soft")}
          >
            {value.replace(/\n$/, "").replace(/^/gm, added ? "+ " : removed ? "- " : "  ")}
          </Tag>
        );
      })}
    </pre>
  );
}
