import { HostLimiters } from '@mapmill/http';
import { expect, test, vi } from 'vitest';
import { FakeClock } from '../support/fake-clock.ts';
import { openSession, serve } from './session.ts';

/** Implements the documented contract of `HostCoordinator` in memory. */
function createCoordinator(clock) {
  const [startTimesMs, leasesByKey, listeners] = [new Map(), new Map(), []];
  return {
    reserveStart: vi.fn(async (key, intervalMs) => {
      const previousMs = startTimesMs.get(`${key} ${intervalMs}`) ?? -Infinity;
      const startMs = Math.max(clock.now(), previousMs + intervalMs);
      startTimesMs.set(`${key} ${intervalMs}`, startMs);
      return startMs - clock.now();
    }),
    leaseConnections: vi.fn(async (key, { holderId, requestedCount, activeCount, ttlMs }) => {
      const leases = leasesByKey.getOrInsert(key, new Map());
      leases.delete(holderId);
      if (requestedCount === 0) return 0;
      const others = [...leases.values()].filter((lease) => lease.expiresAtMs > clock.now());
      const freeCount = others.reduce((count, lease) => count - lease.count, 32);
      const fairCount = Math.floor(32 / (others.length + 1));
      const grantedCount = Math.max(0, Math.min(requestedCount, fairCount, freeCount));
      const count = Math.max(grantedCount, activeCount);
      leases.set(holderId, { count, expiresAtMs: clock.now() + ttlMs });
      return grantedCount;
    }),
    publishPause: vi.fn(async (key, durationMs) => {
      for (const listener of listeners) listener(key, durationMs);
    }),
    subscribeToPauses: (listener) => listeners.push(listener),
  };
}

function createInstallation() {
  const clock = new FakeClock();
  const coordinator = createCoordinator(clock);
  const workers = [0, 1, 2].map(() => new HostLimiters({ clock, coordinator }));
  const load = { active: 0, peak: 0 };

  /** Makes `count` requests of 100 ms. Returns an array that receives their start times. */
  function crawl(worker, count, options = {}) {
    const [owner, startTimesMs] = [{}, []];
    async function request(sequence) {
      const permit = await worker.getLimiter('site.test').acquire({ owner, sequence, ...options });
      startTimesMs.push(clock.now());
      load.peak = Math.max(load.peak, ++load.active);
      await new Promise((resolve) => clock.setTimer(100, resolve));
      load.active -= 1;
      permit.recordSuccess({ minMs: 100, maxMs: 100 });
      permit.release();
    }
    for (let sequence = 0; sequence < count; sequence++) void request(sequence);
    return startTimesMs;
  }
  return { clock, coordinator, workers, load, crawl };
}

test('does not call the coordinator for a map with at most 6 concurrent requests', async () => {
  const { clock, coordinator, workers, crawl } = createInstallation();
  const startTimesMs = crawl(workers[0], 6);
  await clock.advance(2000);
  expect(startTimesMs).toEqual(Array(6).fill(0));
  for (const name of ['reserveStart', 'leaseConnections', 'publishPause']) {
    expect(coordinator[name]).not.toHaveBeenCalled();
  }
});

test('applies Crawl-delay across three workers, round-robin', async () => {
  const { clock, workers, crawl } = createInstallation();
  const startTimesMs = workers.map((worker) => crawl(worker, 2, { crawlDelayMs: 1000 }));
  await clock.advance(10_000);
  expect(startTimesMs).toEqual([
    [0, 3000],
    [1000, 4000],
    [2000, 5000],
  ]);
});

test('a crawl with a long Crawl-delay does not delay other maps of its host', async () => {
  const { clock, workers, crawl } = createInstallation();
  for (const worker of workers) crawl(worker, 5, { crawlDelayMs: 60_000 });
  await clock.advance(5000);
  const startTimesMs = [crawl(workers[0], 2), crawl(workers[1], 2, { crawlDelayMs: 1000 })];
  await clock.advance(5000);
  expect(startTimesMs).toEqual([
    [5000, 5000],
    [5000, 6000],
  ]);
});

test('divides 32 connections between three workers, and reassigns released ones', async () => {
  const { clock, coordinator, workers, load, crawl } = createInstallation();
  const startTimesMs = [2500, 500, 500].map((count, index) => crawl(workers[index], count));
  await clock.advance(1500);
  load.peak = 0;
  await clock.advance(3000);
  expect(load.peak).toBeLessThanOrEqual(32);
  const countStarts = (timesMs, atMs) => timesMs.filter((timeMs) => timeMs === atMs).length;
  expect(startTimesMs.map((timesMs) => countStarts(timesMs, 4000))).toEqual([10, 10, 10]);
  await clock.advance(20_000);
  expect(countStarts(startTimesMs[0], 9000)).toBe(32);
  expect(coordinator.leaseConnections.mock.lastCall[1].requestedCount).toBe(0);
});

test('applies the local limits when the coordinator fails', async () => {
  const { clock, coordinator, workers, load, crawl } = createInstallation();
  coordinator.reserveStart.mockRejectedValue(new Error('unavailable'));
  coordinator.leaseConnections.mockRejectedValue(new Error('unavailable'));
  const startTimesMs = crawl(workers[0], 2, { crawlDelayMs: 1000 });
  await clock.advance(2000);
  crawl(workers[0], 200);
  await clock.advance(2000);
  expect({ startTimesMs, peak: load.peak }).toEqual({ startTimesMs: [0, 1000], peak: 32 });
});

test('applies the Retry-After of a last attempt on every worker', async () => {
  const { clock, workers } = createInstallation();
  const startTimesMs = [];
  const site = await serve({
    '/busy': { status: 503, headers: { 'retry-after': '30' } },
    '/': (_request, response) => response.end(String(startTimesMs.push(clock.now()))),
  });
  const sessions = workers.map((limiters) => openSession({ limiters, clock }));
  expect(await sessions[0].get(`${site.origin}/busy`, { maxRetries: 0 })).toBe('503');
  const responses = Promise.all(sessions.map(({ get }) => get(site.origin)));
  await clock.advance(29_999);
  expect(workers.map((worker) => worker.activeRequestCount)).toEqual([0, 0, 0]);
  await clock.advance(1);
  await responses;
  expect(startTimesMs).toEqual([30_000, 30_000, 30_000]);
});

test('shares a Retry-After above a minute without publishing the request headers', async () => {
  const { coordinator, workers } = createInstallation();
  const site = await serve({ '/': { status: 429, headers: { 'retry-after': '3600' } } });
  const headers = { authorization: 'secret' };
  const [first, second] = workers.map((limiters) => openSession({ limiters, headers }));
  await first.get(site.origin);
  await expect(second.get(site.origin)).rejects.toMatchObject({ kind: 'retry-after' });
  expect(JSON.stringify(coordinator.publishPause.mock.calls)).not.toContain('secret');
});
