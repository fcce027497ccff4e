import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createRefetcher } from "../lib/refetch";

const READ_MS = 100;

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal("document", { hidden: false });
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** A timeline that changes while its first read is under way. */
function changedInMidRead() {
  const queries = new QueryClient();
  const read = vi.fn(() => new Promise((resolve) => setTimeout(resolve, READ_MS, [])));
  const queryKey = [["timeline", "events"], { input: { runId: "r1" } }];
  const hide = new QueryObserver(queries, { queryKey, queryFn: read }).subscribe(() => {});
  createRefetcher(queries)([{ topic: "timeline", id: "r1" }]);
  return { queries, read, hide };
}

test("reads once more after a read that began before the change", async () => {
  const { read } = changedInMidRead();
  await vi.advanceTimersByTimeAsync(10 * READ_MS);
  expect(read).toHaveBeenCalledTimes(2);
});

test("comes to rest when a query leaves the cache in mid-read", async () => {
  const { queries, hide } = changedInMidRead();
  hide();
  queries.clear();
  await vi.advanceTimersByTimeAsync(10 * READ_MS);
  expect(vi.getTimerCount()).toBe(0);
});
