import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { CrawlGate } from './crawl-gate.ts';

let gate, running, pageCounts;

beforeEach(() => {
  vi.useFakeTimers();
  running = new Map();
  pageCounts = {};
  gate = new CrawlGate({
    maxCrawls: 8,
    maxPages: 1000,
    maxWaiting: 2,
    getPageCount: ({ runId }) => pageCounts[runId] ?? 0,
    suspend: ({ runId }) => endCrawl(runId),
  });
});

afterEach(() => vi.useRealTimers());

/** The first letter of a run's ID is its workspace. */
const toJob = (runId) => ({ runId, workspaceId: runId[0], epoch: 0 });

async function submitJobs(...runIds) {
  for (const runId of runIds) {
    void gate.run(toJob(runId), () => new Promise((resolve) => running.set(runId, resolve)));
  }
  await vi.advanceTimersByTimeAsync(500);
  return [...running.keys()];
}

function endCrawl(runId) {
  running.get(runId)();
  running.delete(runId);
}

test('one workspace cannot take all of maxCrawls, and at most maxWaiting jobs wait', async () => {
  expect(await submitJobs('a1', 'a2', 'a3', 'a4', 'a5', 'a6', 'a7', 'a8')).toHaveLength(6);
  expect(gate.isFull(toJob('a9'))).toBe(true);
  expect(gate.isFull(toJob('b1'))).toBe(false);

  endCrawl('a1');
  expect((await submitJobs()).at(-1)).toBe('a7');
  expect(await submitJobs('b1', 'c1', 'd1')).toHaveLength(8);
});

test("suspends the largest workspace's newest crawl, until its pages fit again", async () => {
  await submitJobs('a1', 'a2', 'b1');
  pageCounts = { a1: 400, a2: 400, b1: 300 };
  expect(await submitJobs()).toEqual(['a1', 'b1']);
  expect(await submitJobs('a2')).toEqual(['a1', 'b1']);

  endCrawl('a1');
  expect(await submitJobs()).toEqual(['b1', 'a2']);
});

test("never suspends the only crawl, but starts another workspace's", async () => {
  pageCounts = { a1: 5000 };
  expect(await submitJobs('a1', 'a2')).toEqual(['a1']);
  expect(await submitJobs('b1')).toEqual(['b1', 'a2']);
});
