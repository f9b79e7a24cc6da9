// The statements of host coordination, which must behave alike on every database setup.
import {
  leaseHostConnections,
  listHostPauses,
  publishHostPause,
  reserveHostStart,
} from '@mapmill/store';
import { expect } from 'vitest';

const HOUR_MS = 3_600_000;

export async function expectHostLimitsToWork(db) {
  const reserve = async (key, intervalMs) =>
    Math.round((await reserveHostStart(db, key, intervalMs)) / intervalMs);
  const positions = await Promise.all(Array.from({ length: 10 }, () => reserve('a', HOUR_MS)));
  expect(positions.toSorted((a, b) => a - b)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  expect([await reserve('b', HOUR_MS), await reserve('a', HOUR_MS / 2)]).toEqual([0, 0]);

  const lease = (key, holderId, requestedCount, activeCount = 0, ttlMs = HOUR_MS) =>
    leaseHostConnections(db, key, { holderId, requestedCount, activeCount, ttlMs, maxCount: 32 });
  const grants = await Promise.all(['1', '2', '3', '4'].map((id) => lease('a', id, 32)));
  expect(grants.toSorted((a, b) => a - b)).toEqual([0, 0, 0, 32]);

  expect(await lease('b', 'first', 40)).toBe(32);
  expect(await lease('b', 'second', 32)).toBe(0);
  expect(await lease('b', 'first', 32, 30)).toBe(16);
  // The first holder still has 30 requests in flight.
  expect(await lease('b', 'second', 32)).toBe(2);
  expect(await lease('b', 'first', 32, 16)).toBe(16);
  expect(await lease('b', 'second', 32)).toBe(16);
  expect(await lease('b', 'first', 0, 3)).toBe(0);
  expect(await lease('b', 'second', 32)).toBe(32);

  expect(await lease('c', 'dead', 32, 32, 1)).toBe(32);
  await expect.poll(() => lease('c', 'alive', 32)).toBe(32);

  await publishHostPause(db, { key: 'a', durationMs: 2 * HOUR_MS }, HOUR_MS);
  await publishHostPause(db, { key: 'a', durationMs: 1000 }, 1000);
  await publishHostPause(db, { key: 'expired', durationMs: 1 }, 1);
  await expect
    .poll(() => listHostPauses(db))
    .toMatchObject([{ key: 'a', durationMs: 2 * HOUR_MS }]);
}
