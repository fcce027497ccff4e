"use client";

import { NoMatches, Segmented, Skeleton, Toolbar, useHotkey } from "@truetap/ui";
import { LayoutGrid, Rows3 } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useUrlState } from "@/lib/url-state";
import { Attention } from "./attention";
import { FleetFilters, StateCounts } from "./fleet-filters";
import { BulkBar } from "./phone-actions";
import { PhoneTable } from "./phone-table";
import { filterPhones, NO_FILTERS, type Phone, sortPhones } from "./phones";
import { useSelection } from "./selection";
import { Wall } from "./wall";

const VIEWS = [
  { value: "wall", label: "Wall", icon: LayoutGrid },
  { value: "table", label: "Table", icon: Rows3 },
] as const;

export function PhoneBrowser({ phones }: { phones: readonly Phone[] }): ReactNode {
  const { values, set } = useUrlState({ ...NO_FILTERS, view: "wall" });
  const sorted = useMemo(() => sortPhones(phones), [phones]);
  const shown = filterPhones(sorted, values);
  const selection = useSelection(shown);
  const view = values.view === "table" ? "table" : "wall";
  useHotkey("v", "Switch between wall and table", () => set({ view: view === "wall" ? "table" : "wall" }));
  const View = view === "wall" ? Wall : PhoneTable;
  return (
    <>
      <Attention phones={sorted} />
      <StateCounts phones={phones} filters={values} onChange={set} />
      <Toolbar>
        <FleetFilters phones={phones} filters={values} onChange={set} />
        <span className="flex-1 max-sm:hidden" />
        <Segmented label="View" value={view} options={VIEWS} onChange={(chosen) => set({ view: chosen })} />
      </Toolbar>
      {shown.length > 0 ? (
        <View phones={shown} selection={selection} />
      ) : (
        <NoMatches what="phones" onClear={() => set(NO_FILTERS)} />
      )}
      {selection.phones.length > 0 && <BulkBar selection={selection} />}
    </>
  );
}

export function PhoneBrowserSkeleton(): ReactNode {
  return (
    <>
      <Skeleton className="h-11.5" />
      <Skeleton className="h-8 w-64" />
      <div className="mt-10 grid grid-cols-2 gap-3 sm:grid-cols-[repeat(auto-fill,minmax(188px,1fr))]">
        {[1, 2, 3, 4].map((tile) => (
          <Skeleton key={tile} className="h-118 rounded-xl" />
        ))}
      </div>
    </>
  );
}
