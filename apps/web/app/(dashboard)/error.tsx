"use client";

import { ErrorState, Page } from "@truetap/ui";
import type { ReactNode } from "react";

export default function PageError({ error, reset }: { error: Error; reset(): void }): ReactNode {
  return (
    <Page title="Something went wrong">
      <ErrorState what="this page" error={error} onRetry={reset} />
    </Page>
  );
}
