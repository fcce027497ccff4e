import { useUrlState } from "@/lib/url-state";

const DEFAULTS = { attempt: "", step: "", write: "", tab: "", side: "after", compare: "", row: "" };

/** Where in a run the reader is. All of it is in the URL. */
export function usePlace(): ReturnType<typeof useUrlState<keyof typeof DEFAULTS>> {
  return useUrlState(DEFAULTS);
}
