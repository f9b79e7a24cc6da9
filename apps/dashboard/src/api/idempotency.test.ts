import { expect, test } from 'vitest';
import { createIdempotentSender } from './idempotency.ts';

test('reuses an idempotency key for concurrent and failed requests, and discards it on success', async () => {
  const items = new Map();
  const sendOnce = createIdempotentSender({
    getItem: (name) => items.get(name) ?? null,
    setItem: (name, value) => items.set(name, value),
    removeItem: (name) => items.delete(name),
  });
  const resolveWithKey = ({ idempotencyKey }) => Promise.resolve(idempotencyKey);
  const rejectWithKey = ({ idempotencyKey }) => Promise.reject(new Error(idempotencyKey));

  const failedKey = await sendOnce(['map', 'a'], rejectWithKey).catch((error) => error.message);
  const [first, second, other] = await Promise.all(
    ['a', 'a', 'b'].map((url) => sendOnce(['map', url], resolveWithKey)),
  );
  expect([first, second]).toEqual([failedKey, failedKey]);
  expect(other).not.toBe(failedKey);
  expect(await sendOnce(['map', 'a'], resolveWithKey)).not.toBe(failedKey);
});
