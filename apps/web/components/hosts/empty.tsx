import { CopyBlock, EmptyState } from "@truetap/ui";
import { Laptop, Smartphone } from "lucide-react";
import type { ReactNode } from "react";

export function NoHosts({ action }: { action: ReactNode }): ReactNode {
  return (
    <EmptyState icon={Laptop} title="No Macs connected" action={action}>
      <p className="mb-3">
        Phones are cabled to a Mac, which dials out to this dashboard. An admin adds one here, or from a terminal:
      </p>
      <CopyBlock label="Command that enrols a Mac" text="truetap hosts add my-mac" />
    </EmptyState>
  );
}

export function NoPhones(): ReactNode {
  return (
    <EmptyState icon={Smartphone} title="No phones yet">
      <p className="mb-3">
        Plug an iPhone into the Mac, unlock it, and run this there. The phone appears here by itself.
      </p>
      <CopyBlock label="Command that enrols a phone" text="truetap-agent setup" />
    </EmptyState>
  );
}
