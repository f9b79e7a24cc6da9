// Simulates a crawl of a site with a fixed number of worker processes and a FIFO queue.
import { HostLimiters } from '@mapmill/http';
import { expect, test } from 'vitest';
import { FakeClock } from '../support/fake-clock.ts';

const SEEDS = [1, 2, 3, 4, 5];

function createRandom(seed) {
  let state = seed * 7919;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Crawls for `durationMs`. The results cover the requests that start after `warmupMs`. */
async function simulateCrawl(options) {
  const { processCount = 1000, getCostMs, roundTripMs = 0, warmupMs = 0, durationMs } = options;
  const { getLatency = (elapsedMs) => ({ minMs: elapsedMs, maxMs: elapsedMs }) } = options;
  const clock = new FakeClock();
  const limiter = new HostLimiters({ clock }).getLimiter('site.test');
  const freeAtMs = Array(processCount).fill(0);
  const total = { busyMs: 0, costMs: 0, waitMs: 0, connectionMs: 0 };

  async function requestPages() {
    for (;;) {
      const permit = await limiter.acquire({ owner: clock, sequence: 0 });
      if (!permit) return;
      const [startMs, costMs] = [clock.now(), getCostMs(clock.now())];
      const waitMs = Math.max(0, Math.min(...freeAtMs) - startMs);
      freeAtMs[freeAtMs.indexOf(Math.min(...freeAtMs))] = startMs + waitMs + costMs;
      const elapsedMs = roundTripMs + waitMs + costMs;
      await new Promise((resolve) => clock.setTimer(elapsedMs, resolve));
      // `HttpSession` calls these in this order for a short response.
      permit.release();
      permit.recordSuccess(getLatency(elapsedMs));
      if (clock.now() > warmupMs) total.busyMs += costMs;
      if (startMs < warmupMs) continue;
      total.costMs += costMs;
      total.waitMs += waitMs;
      total.connectionMs += elapsedMs;
    }
  }
  for (let count = 0; count < 64; count++) void requestPages();
  await clock.advance(durationMs);
  limiter.cancelRequests(clock);
  return {
    slowdown: 1 + total.waitMs / total.costMs,
    utilization: total.busyMs / processCount / (durationMs - warmupMs),
    connectionCount: total.connectionMs / (durationMs - warmupMs),
  };
}

test.each([
  [4, 250, 0],
  [4, 1000, 0],
  [4, 250, 100],
  [1, 250, 0],
  [2, 500, 20],
  [12, 250, 20],
])(
  'converges on the capacity of %i processes at %i ms a page and a %i ms round trip',
  async (processCount, costMs, roundTripMs) => {
    const random = createRandom(1);
    const { slowdown, utilization } = await simulateCrawl({
      processCount,
      roundTripMs,
      getCostMs: () => costMs * (0.9 + random() / 5),
      warmupMs: 40 * costMs,
      durationMs: 240 * costMs,
    });
    expect(slowdown).toBeLessThan(2);
    expect(utilization).toBeGreaterThan(0.9);
  },
);

test.each(SEEDS)('converges on 4 processes with pages of mixed cost (seed %i)', async (seed) => {
  const random = createRandom(seed);
  const { slowdown, utilization } = await simulateCrawl({
    processCount: 4,
    getCostMs: () => (random() < 0.8 ? 100 : 850),
    warmupMs: 30_000,
    durationMs: 200_000,
  });
  expect(slowdown).toBeLessThan(2);
  // Probes, which run below capacity, need up to 64 samples of such pages instead of 8.
  expect(utilization).toBeGreaterThan(0.8);
});

test.each(SEEDS)('keeps nearly 32 connections for pages of mixed cost (seed %i)', async (seed) => {
  const random = createRandom(seed);
  const { connectionCount } = await simulateCrawl({
    processCount: 64,
    roundTripMs: 100,
    getCostMs: () => (random() < 0.3 + seed / 10 ? 20 : 1000),
    warmupMs: 2000,
    durationMs: 40_000,
  });
  expect(connectionCount).toBeGreaterThan(28);
});

test('returns to 32 connections when all pages become more expensive', async () => {
  const { connectionCount } = await simulateCrawl({
    processCount: 64,
    getCostMs: (nowMs) => (nowMs < 1000 ? 100 : 1000),
    warmupMs: 5000,
    durationMs: 35_000,
  });
  expect(connectionCount).toBeGreaterThan(30);
});

test('keeps 32 connections during event loop lag', async () => {
  const { connectionCount } = await simulateCrawl({
    processCount: 64,
    getCostMs: (nowMs) => (nowMs < 1000 ? 100 : 1000),
    getLatency: (elapsedMs) => ({ minMs: 100, maxMs: elapsedMs }),
    warmupMs: 1000,
    durationMs: 11_000,
  });
  expect(connectionCount).toBe(32);
});
