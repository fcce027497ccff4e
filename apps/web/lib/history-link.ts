export const NO_HISTORY_FILTERS = {
  q: "",
  outcome: "",
  job: "",
  phone: "",
  batch: "",
  cause: "",
  diverged: "",
  virtual: "",
  from: "",
  to: "",
};
export type HistoryFilters = typeof NO_HISTORY_FILTERS;

/** Only the filters that are set. */
export function givenFilters(filters: Partial<HistoryFilters>): Record<string, string> {
  return Object.fromEntries(Object.entries(filters).filter(([, value]) => value));
}

export function historyLink(filters: Partial<HistoryFilters>): string {
  return `/runs?${new URLSearchParams(givenFilters(filters))}`;
}
