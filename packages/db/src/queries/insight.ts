import { type SQL, sql } from "drizzle-orm";
import type { Queryable } from "../database";
import { HEALTH_CHANGE, NOW } from "../schema";
import { rows, textArray } from "../sql";

// No chart sums the runs themselves: each reads the totals kept as runs finish, or a bounded number of rows.

const FLAKY_LOOKS_BACK = 40;

/** Equal buckets of time from `from`, which is on the hour. Times are in ms. */
export interface Span {
  from: number;
  bucketMs: number;
  buckets: number;
  virtual: boolean;
}

export interface Totals {
  passed: number;
  failed: number;
  unscored: number;
  /** How many started, and what those waited and took. */
  started: number;
  waitMs: number;
  durationMs: number;
  /** What the passes alone took. A failure stops early, and would make a broken job look quick. */
  passedMs: number;
}

const SUMS = sql`coalesce(sum(runs) filter (where outcome = 'passed'), 0)::int as passed,
  coalesce(sum(runs) filter (where outcome = 'failed'), 0)::int as failed,
  coalesce(sum(runs) filter (where outcome not in ('passed', 'failed')), 0)::int as unscored,
  sum(started)::int as started, sum(wait_ms)::float8 as wait_ms, sum(duration_ms)::float8 as duration_ms,
  coalesce(sum(duration_ms) filter (where outcome = 'passed'), 0)::float8 as passed_ms`;

function startOf({ from }: Span): SQL {
  return sql`${new Date(from).toISOString()}::timestamptz`;
}

/** Summed by outcome first, which costs less for each hourly row than the filters in SUMS do. */
function jobTotalsBy(part: SQL, span: Span, job?: string): SQL {
  return sql`(select ${part} as part, outcome, sum(runs) as runs, sum(started) as started,
      sum(wait_ms::float8) as wait_ms, sum(duration_ms::float8) as duration_ms
    from run_totals where scope = 'job' and period >= ${startOf(span)} and virtual = ${span.virtual}
      ${job === undefined ? undefined : sql`and key = ${job}`} group by 1, 2) totals`;
}

/** Of one job, or of all. A bucket with no runs is left out. */
export function totalsOverTime(db: Queryable, span: Span, job?: string): Promise<(Totals & { bucket: number })[]> {
  return rows(
    db,
    sql`select floor(date_part('epoch', part - ${startOf(span)}) * 1000 / ${span.bucketMs})::int as bucket, ${SUMS}
        from ${jobTotalsBy(sql`period`, span, job)} group by 1`,
  );
}

/** Those with most failures first. */
export function totalsByJob(db: Queryable, span: Span): Promise<(Totals & { job: string })[]> {
  return rows(
    db,
    sql`select part as job, ${SUMS} from ${jobTotalsBy(sql`key`, span)} group by part having sum(runs) > 0
        order by failed desc, passed desc, part`,
  );
}

export interface Flakiness {
  job: string;
  /** How often the result differed from the last one with the same job file, variables and model. */
  flips: number;
  /** Newest first. */
  recent: { id: string; outcome: "passed" | "failed" }[];
}

/** A job that broke, or was mended, flips once. One that flips more often is flaky. */
export function flakyAmong(db: Queryable, span: Span, jobs: string[]): Promise<Flakiness[]> {
  const latest = (outcome: SQL): SQL => sql`(select * from runs where job_name = job and outcome = ${outcome}
    and virtual = ${span.virtual} order by position desc limit ${FLAKY_LOOKS_BACK})`;
  return rows(
    db,
    sql`select job, flips, recent from unnest(${textArray(jobs)}) job, lateral (
          select (count(*) filter (where flipped))::int as flips,
                 json_agg(json_build_object('id', id, 'outcome', outcome) order by position desc) as recent
          from (select *, outcome <> lag(outcome) over (partition by job_hash, vars, model order by position) as flipped
                from (${latest(sql`'passed'`)} union all ${latest(sql`'failed'`)}
                      order by position desc limit ${FLAKY_LOOKS_BACK}) scored
                where finished_at >= ${startOf(span)}) compared
        ) counted where flips > 1 order by flips desc, job`,
  );
}

export interface DivergenceCount {
  cause: string;
  phoneId: string;
  phone: string;
  count: number;
}

export function countDivergences(db: Queryable, span: Span): Promise<DivergenceCount[]> {
  return rows(
    db,
    sql`select counted.*, phones.name as phone from (
          select divergence as cause, phone_id, count(*)::int as count from alert_occurrences
          where divergence is not null and at >= ${startOf(span)} and virtual = ${span.virtual} group by 1, 2
        ) counted join phones on phones.id = phone_id`,
  );
}

export interface RigTime {
  id: string;
  name: string;
  /** How much of the span it has been in the fleet for. */
  knownMs: number;
  /** Out of service, or on a silent host. */
  downMs: number;
  /** Running jobs, counted from the start of the span's first UTC day, which is `usableMs` ago. */
  busyMs: number;
  usableMs: number;
}

/** Each change says what came before it, so time out of service is found without looking back past the span. */
export function rigTimes(db: Queryable, span: Span): Promise<RigTime[]> {
  const ms = (interval: SQL): SQL => sql`(date_part('epoch', ${interval}) * 1000)`;
  const firstDay = sql`date_trunc('day', ${startOf(span)}, 'UTC')`;
  return rows(
    db,
    sql`with changes as (
          select phone_id as id, at, "from" in ('ready', 'busy') as was_up from rig_transitions
          where at >= ${startOf(span)} and ${HEALTH_CHANGE}
          union all select id, 'infinity', rig_state in ('ready', 'busy') from phones
          union all select host_id, at, not online from host_contacts where at >= ${startOf(span)}
          union all select id, 'infinity', online from hosts
        ), down as (
          select id, range_agg(during) as times
          from (select id, was_up, tstzrange(lag(at) over (partition by id order by at), at) as during from changes) spans
          where not was_up group by id
        ), busy as (
          select key as id, sum(duration_ms)::float8 as ms from run_totals
          where scope = 'phone' and period >= ${firstDay} group by key
        )
        select phones.id, name, ${ms(sql`${NOW} - since`)} as known_ms, coalesce(busy.ms, 0) as busy_ms,
               ${ms(sql`${NOW} - greatest(${firstDay}, created_at)`)} as usable_ms,
               (select coalesce(sum(${ms(sql`upper(part) - lower(part)`)}), 0)
                from unnest((coalesce(rig.times, '{}') + coalesce(host.times, '{}'))
                            * multirange(tstzrange(since, ${NOW}))) part) as down_ms
        from phones left join down rig on rig.id = phones.id left join down host on host.id = host_id
             left join busy on busy.id = phones.id,
             least(greatest(${startOf(span)}, created_at), ${NOW}) since
        where retired_at is null and virtual = ${span.virtual}`,
  );
}
