"use client";

import { useQuery } from "@tanstack/react-query";
import { Page, plural } from "@truetap/ui";
import type { ReactNode } from "react";
import { PhoneBrowser, PhoneBrowserSkeleton } from "@/components/fleet/phone-browser";
import { useAddMac } from "@/components/hosts/add-mac";
import { NoHosts, NoPhones } from "@/components/hosts/empty";
import { Loaded } from "@/components/loaded";
import { QueueButton } from "@/components/queue/queue-button";
import { useTRPC } from "@/lib/api";

export default function FleetPage(): ReactNode {
  const trpc = useTRPC();
  const phones = useQuery(trpc.phones.list.queryOptions());
  const hosts = useQuery(trpc.hosts.list.queryOptions()).data;
  const addMac = useAddMac();
  const count = phones.data?.length ?? 0;
  const macs = new Set(phones.data?.map(({ hostId }) => hostId)).size;
  return (
    <Page
      title="Fleet"
      badges={
        count > 0 && <span className="mt-0.5 text-muted">{`${plural(count, "phone")} on ${plural(macs, "Mac")}`}</span>
      }
      actions={
        <>
          {count > 0 && addMac.button("secondary")}
          {count > 0 && <QueueButton />}
        </>
      }
    >
      <Loaded query={phones} what="the fleet" skeleton={<PhoneBrowserSkeleton />}>
        {(all) => {
          if (all.length > 0) return <PhoneBrowser phones={all} />;
          return hosts?.some(({ online }) => online) ? <NoPhones /> : <NoHosts action={addMac.button("primary")} />;
        }}
      </Loaded>
      {addMac.dialog}
    </Page>
  );
}
