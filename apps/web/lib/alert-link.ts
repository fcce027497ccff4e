interface Occurrence {
  runId: string | null;
  attempt: number | null;
  step: number | null;
}

/** The step at which it happened, or null when it happened outside any run. */
export function placeOfAlert({ runId, attempt, step }: Occurrence): string | null {
  if (!runId) return null;
  const query = Object.entries({ attempt, step }).flatMap(([key, value]) => (value ? [`${key}=${value}`] : []));
  return `/runs/${runId}${query.length > 0 ? `?${query.join("&")}` : ""}`;
}
