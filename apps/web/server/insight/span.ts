import type { Span } from "@truetap/db";
import { z } from "zod";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export const SpanQuery = z.object({
  days: z.coerce.number<number | string>().int().min(1).max(366).default(7),
  /** Hours east of UTC, so that a day begins at the reader's midnight. */
  zone: z.coerce.number<number | string>().int().min(-12).max(14).default(0),
  virtual: z.stringbool().default(false),
});

/** One day is cut into hours, and more into days. The last bucket holds `now`. */
export function spanOf({ days, zone, virtual }: z.infer<typeof SpanQuery>, now = Date.now()): Span {
  const [bucketMs, buckets] = days === 1 ? [HOUR_MS, 24] : [DAY_MS, days];
  const current = now - ((now + zone * HOUR_MS) % bucketMs);
  return { from: current - (buckets - 1) * bucketMs, bucketMs, buckets, virtual };
}
