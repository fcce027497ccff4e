let trail: readonly string[] = [];

/** The runs that history last listed, so that `j` and `k` on a run stay within its filters. */
export function leaveTrail(ids: readonly string[]): void {
  trail = ids;
}

export function historyBeside(id: string): Record<"older" | "newer", string | undefined> | null {
  const place = trail.indexOf(id);
  return place === -1 ? null : { older: trail[place + 1], newer: trail[place - 1] };
}
