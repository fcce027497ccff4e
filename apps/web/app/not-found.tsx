"use client";

import { Button } from "@truetap/ui";
import Link from "next/link";
import type { ReactNode } from "react";
import { Doorway } from "@/components/shell/doorway";

export default function NotFound(): ReactNode {
  return (
    <Doorway title="No such page" description="Check the address. Runs, phones and hosts each have their own.">
      <Button asChild variant="primary">
        <Link href="/">Go to the fleet</Link>
      </Button>
    </Doorway>
  );
}
