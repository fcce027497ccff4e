"use client";

import { Tooltip as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

export function Tooltip({ content, children }: { content: ReactNode; children: ReactElement }): ReactNode {
  return (
    <Radix.Provider delayDuration={350} disableHoverableContent>
      <Radix.Root>
        {/* Focus that a closing dialog hands back is not a request for help. */}
        <Radix.Trigger asChild onFocus={(event) => event.target.matches(":focus-visible") || event.preventDefault()}>
          {children}
        </Radix.Trigger>
        <Radix.Portal>
          <Radix.Content
            sideOffset={6}
            collisionPadding={8}
            className="wrap-anywhere z-60 max-w-72 rounded-md bg-ink px-2 py-1 text-surface text-xs"
          >
            {content}
          </Radix.Content>
        </Radix.Portal>
      </Radix.Root>
    </Radix.Provider>
  );
}
