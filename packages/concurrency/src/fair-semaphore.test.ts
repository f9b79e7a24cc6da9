import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FairSemaphore } from './fair-semaphore.ts';

const neverAborted = new AbortController().signal;

test("a workspace's backlog delays another workspace by one task", async () => {
  const semaphore = new FairSemaphore({ perWorkspace: 1, overall: 1 });
  const order = [];
  const runTask = (workspaceId) =>
    semaphore.run({ workspaceId, signal: neverAborted }, async () => {
      await tick();
      order.push(workspaceId);
    });
  await Promise.all([...Array.from({ length: 30 }, () => runTask('busy')), runTask('other')]);
  expect(order.indexOf('other')).toBe(1);
  expect(order).toHaveLength(31);
});

test('an abort cancels a waiting task, and a running task keeps its permit', async () => {
  const semaphore = new FairSemaphore({ perWorkspace: 1 });
  const client = new AbortController();
  const blocker = Promise.withResolvers();
  const started = [];
  const runTask = (name, signal) =>
    semaphore.run({ workspaceId: 'one', signal }, () => {
      started.push(name);
      return blocker.promise;
    });
  const all = Promise.allSettled([
    runTask('first', client.signal),
    runTask('abandoned', client.signal),
    runTask('last', neverAborted),
  ]);
  await tick();
  client.abort();
  await tick();
  expect(started).toEqual(['first']);

  blocker.resolve();
  await all;
  expect(started).toEqual(['first', 'last']);
});
