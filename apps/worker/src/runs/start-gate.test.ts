import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { StartGate } from './start-gate.ts';

let isMemoryLow, started, gate;

beforeEach(() => {
  vi.useFakeTimers();
  isMemoryLow = true;
  started = [];
  gate = new StartGate(() => isMemoryLow);
});

afterEach(() => vi.useRealTimers());

/** Submits a job whose run never ends. The promise resolves if the job is requeued. */
const submitJob = (runId, workspaceId = 'busy') =>
  gate.run({ runId, workspaceId, epoch: 0 }, () => new Promise(() => started.push(runId)));
const submitBurst = () => Array.from({ length: 200 }, (_, index) => submitJob(`large ${index}`));

test('throttles a burst of jobs, and starts more as runs end', async () => {
  isMemoryLow = false;
  submitBurst();
  await vi.advanceTimersByTimeAsync(1000);
  const initialCount = started.length;
  expect(initialCount).toBeGreaterThan(60);
  expect(initialCount).toBeLessThan(80);

  for (let ended = 0; ended < 30; ended += 1) gate.recordEndedRun();
  await vi.advanceTimersByTimeAsync(20);
  expect(started).toHaveLength(initialCount + 90);

  await vi.advanceTimersByTimeAsync(2000);
  expect(started).toHaveLength(200);
});

test('delays a burst while memory is low, but starts the newest job of any workspace', async () => {
  submitBurst();
  await vi.advanceTimersByTimeAsync(2000);
  expect(started).toHaveLength(32 + 1);

  void submitJob('of another workspace', 'other');
  void submitJob('of the same workspace');
  await vi.advanceTimersByTimeAsync(50);
  expect(started.slice(33)).toEqual(['of another workspace', 'of the same workspace']);

  isMemoryLow = false;
  await vi.advanceTimersByTimeAsync(600);
  expect(started.slice(35, 39)).toEqual([32, 33, 34, 35].map((index) => `large ${index}`));
});

test('requeues a job after MAX_WAIT_MS, and does not treat it as the newest when it returns', async () => {
  const jobs = submitBurst();
  await vi.advanceTimersByTimeAsync(10_100);
  await jobs[100];
  void submitJob('large 100');
  await vi.advanceTimersByTimeAsync(2000);
  expect(started).not.toContain('large 100');
});
