import { expect, test } from 'vitest';
import { RunWaiters } from './run-waiters.ts';

const LONG_TIMEOUT_MS = 2 ** 30;
const neverAborted = new AbortController().signal;
const isEnded = (status) => status === 'ended';

test('a run that ends during the first read is not missed', async () => {
  const waiters = new RunWaiters();
  const statuses = ['pending', 'ended'];
  const read = async () => {
    waiters.notify('a');
    return statuses.shift();
  };
  expect(await waiters.waitUntil('a', read, isEnded, LONG_TIMEOUT_MS, neverAborted)).toBe('ended');
});

test('reads again only after a notification for the same run', async () => {
  const waiters = new RunWaiters();
  let reads = 0;
  const waiting = waiters.waitUntil(
    'a',
    async () => (reads += 1),
    () => false,
    LONG_TIMEOUT_MS,
    neverAborted,
  );
  waiters.notify('another run');
  await new Promise(setImmediate);
  expect(reads).toBe(1);

  waiters.close();
  expect(await waiting).toBe(2);
});

test('a wait ends when its signal aborts', async () => {
  const client = new AbortController();
  const waiting = new RunWaiters().waitUntil(
    'a',
    async () => 'pending',
    isEnded,
    LONG_TIMEOUT_MS,
    client.signal,
  );
  client.abort();
  expect(await waiting).toBe('pending');
});
