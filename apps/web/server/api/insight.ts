import { countDivergences, flakyAmong, rigTimes, totalsByJob, totalsOverTime } from "@truetap/db";
import { z } from "zod";
import { SpanQuery, spanOf } from "../insight/span";
import { router, viewer } from "./trpc";

const JOBS_LISTED = 1000;
const FLAKY_CANDIDATES = 50;

export const insightRouter = router({
  /** Every bucket of the span, in order, with null for one in which nothing finished. */
  overTime: viewer.input(SpanQuery.extend({ job: z.string().max(200).optional() })).query(async ({ ctx, input }) => {
    const span = spanOf(input);
    const found = new Map(
      (await totalsOverTime(ctx.db, span, input.job)).map(({ bucket, ...totals }) => [bucket, totals]),
    );
    return Array.from({ length: span.buckets }, (_, bucket) => {
      const from = span.from + bucket * span.bucketMs;
      return { from, to: from + span.bucketMs, totals: found.get(bucket) ?? null };
    });
  }),

  jobs: viewer.input(SpanQuery).query(async ({ ctx, input }) => {
    const span = spanOf(input);
    const jobs = await totalsByJob(ctx.db, span);
    const mixed = jobs.filter(({ passed, failed }) => passed > 0 && failed > 0).slice(0, FLAKY_CANDIDATES);
    return {
      jobs: jobs.slice(0, JOBS_LISTED),
      flaky: await flakyAmong(
        ctx.db,
        span,
        mixed.map(({ job }) => job),
      ),
    };
  }),

  divergences: viewer.input(SpanQuery).query(({ ctx, input }) => countDivergences(ctx.db, spanOf(input))),

  rigs: viewer.input(SpanQuery).query(({ ctx, input }) => rigTimes(ctx.db, spanOf(input))),
});
