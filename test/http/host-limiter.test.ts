import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { AddressLimiter } from '../../packages/http/src/address-limiter.ts';
import { ConnectionLimit } from '../../packages/http/src/connection-limit.ts';
import { HostLimiter } from '../../packages/http/src/host-limiter.ts';
import { FakeClock } from '../support/fake-clock.ts';

const NEVER = new Promise(() => {});

function createLimiter() {
  const [clock, grants] = [new FakeClock(), []];
  const limiter = new HostLimiter(clock);
  function enqueue(name, count, options = {}) {
    const owner = {};
    for (let sequence = 0; sequence < count; sequence++) {
      void limiter
        .acquire({ owner, sequence, ...options })
        .then((permit) => grants.push({ name, permit, startMs: clock.now() }));
    }
  }
  return { clock, grants, enqueue };
}

test('serves maps round-robin, whatever their queue lengths', async () => {
  const { grants, enqueue } = createLimiter();
  enqueue('large', 100);
  enqueue('small', 2);
  await setImmediate();
  for (const { permit } of grants.splice(0)) permit.release();
  await setImmediate();
  expect(grants.map(({ name }) => name).join(' ')).toBe('large small large small large large');
});

test('admits only an urgent request while all downloads are paused', async () => {
  const { grants, enqueue } = createLimiter();
  const promotion = Promise.withResolvers();
  enqueue('prefetch', 10, { prefetchUntil: NEVER });
  enqueue('promoted', 2, { prefetchUntil: promotion.promise });
  await setImmediate();
  for (const { permit } of grants.splice(0)) permit.setPaused(true);
  await setImmediate();
  expect(grants).toEqual([]);
  promotion.resolve();
  await setImmediate();
  expect(grants.map(({ name }) => name)).toEqual(['promoted']);
});

test('reaches 32 connections in the third round trip', async () => {
  const { grants, enqueue } = createLimiter();
  const roundSizes = [];
  enqueue('map', 200);
  for (await setImmediate(); grants.length > 0; await setImmediate()) {
    roundSizes.push(grants.length);
    for (const { permit } of grants.splice(0)) {
      permit.recordSuccess({ minMs: 100, maxMs: 100 });
      permit.release();
    }
  }
  expect(roundSizes.slice(0, 5)).toEqual([6, 24, 32, 32, 32]);
});

test.each(['crawlDelayMs', 'ownerIntervalMs'])('%s does not delay other maps', async (option) => {
  const { clock, grants, enqueue } = createLimiter();
  enqueue('slow', 3, { [option]: 500 });
  enqueue('fast', 2);
  await clock.advance(2000);
  expect(grants.map(({ name, startMs }) => [name, startMs].join(' '))).toEqual([
    'slow 0',
    'fast 0',
    'fast 0',
    'slow 500',
    'slow 1000',
  ]);
});

function recordSuccesses(limit, count) {
  for (let index = 0; index < count; index++) limit.recordSuccess(limit.epoch, true);
  return limit;
}

test('halves the limit once for concurrent rejections', () => {
  const limit = recordSuccesses(new ConnectionLimit(), 16);
  for (let count = 0; count < 10; count++) limit.recordRejection(0, 32);
  expect(limit.value).toBe(16);
});

test('halves the limit for consecutive HTTP 500 responses, but not for isolated ones', () => {
  const limit = new ConnectionLimit();
  for (let count = 0; count < 5; count++) recordSuccesses(limit, 20).recordServerError(0, 32);
  expect(limit.value).toBe(32);
  limit.recordServerError(0, 32);
  expect(limit.value).toBe(16);
});

test('unresponsive sites delay only requests to their IP address, by at most 2 s', async () => {
  const [clock, grantedKeys] = [new FakeClock(), []];
  const limiter = new AddressLimiter(clock);
  for (let count = 0; count < 32; count++) void limiter.acquire('first', NEVER);
  for (const key of ['first', 'second']) {
    void limiter.acquire(key, NEVER).then(() => grantedKeys.push(key));
  }
  await clock.advance(1999);
  expect(grantedKeys).toEqual(['second']);
  await clock.advance(1);
  expect(grantedKeys).toHaveLength(2);
});
