import { Button } from "@truetap/ui";
import type { ReactNode } from "react";

interface Pages {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage(): unknown;
}

export function ShowOlder({ query }: { query: Pages }): ReactNode {
  return (
    query.hasNextPage && (
      <Button className="self-center" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
        Show older
      </Button>
    )
  );
}
