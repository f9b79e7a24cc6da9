import { setImmediate as tick } from 'node:timers/promises';
import { systemClock } from '@mapmill/concurrency';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Budget } from './budget.ts';
import { RequestQueue } from './request-queue.ts';

const NO_LIMITS = { concurrency: Infinity, distance: Infinity, bytes: Infinity };

/** A queue whose `enqueue` takes only a request, and whose handler yields each chunk. */
function createQueue(download, { limits = {}, budget = new Budget(), ...overrides } = {}) {
  const queue = new RequestQueue(budget, systemClock);
  const handler = {
    download,
    getPrefetchLimits: () => ({ ...NO_LIMITS, ...limits }),
    async *process({ readChunk, getResult }) {
      for (let chunk; (chunk = await readChunk());) yield chunk;
      await getResult();
    },
    ...overrides,
  };
  return { queue, enqueue: (request) => queue.enqueue(handler, request) };
}

async function drainQueue(queue, onChunk = () => {}) {
  const chunks = [];
  for (let batches; (batches = queue.dequeue());) {
    for await (const chunk of batches) {
      chunks.push(chunk);
      onChunk(chunk);
    }
  }
  return chunks;
}

const { tree } = fc.letrec((tie) => ({
  tree: fc.record({
    ticks: fc.nat(5),
    chunks: fc.array(fc.uuid(), { maxLength: 7 }),
    children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('tree'), { maxLength: 3 })),
  }),
}));
const flattenTree = (node) => [...node.chunks, ...node.children.flatMap(flattenTree)];

test('processes any tree of requests depth first under any limits, and frees the budget', async () => {
  const anyLimits = fc.record({ concurrency: fc.nat(4), distance: fc.nat(6), bytes: fc.nat(50) });
  await fc.assert(
    fc.asyncProperty(fc.array(tree, { maxLength: 4 }), anyLimits, async (roots, limits) => {
      const budget = new Budget();
      const download = async ({ ticks, chunks, children }, { push, waitForCapacity, addChild }) => {
        for (const child of children) {
          for (let count = 0; count < ticks; count++) await tick();
          addChild(child);
        }
        for (const chunk of chunks) {
          push(chunk, 10);
          await waitForCapacity();
        }
      };
      const { queue, enqueue } = createQueue(download, { limits, budget });
      for (const root of roots) enqueue(root);
      expect(await drainQueue(queue)).toEqual(roots.flatMap(flattenTree));
      expect(budget.bufferedBytes).toBe(0);
    }),
    { seed: 20270102, numRuns: 300 },
  );
});

test('processes requests that are enqueued meanwhile breadth first', async () => {
  const { queue, enqueue } = createQueue(async (name, { push }) => push(name, 0));
  enqueue('a');
  const order = await drainQueue(queue, (name) => {
    if (name.length < 3) for (const letter of 'ab') enqueue(name + letter);
  });
  expect(order).toEqual(['a', 'aa', 'ab', 'aaa', 'aab', 'aba', 'abb']);
});

test('pauses prefetches at the byte limit, and ends them on disposal', async () => {
  const budget = new Budget();
  const counts = { chunks: 0, ended: 0 };
  const download = async (_request, { push, waitForCapacity, isDropped }) => {
    for (; !isDropped(); counts.chunks++) {
      push('chunk', 100);
      await waitForCapacity();
    }
    counts.ended += 1;
  };
  const { queue, enqueue } = createQueue(download, {
    limits: { bytes: 1000, concurrency: 3 },
    budget,
  });
  for (let index = 0; index < 10; index++) enqueue(index);
  await tick();
  await tick();
  expect(counts.chunks).toBeLessThanOrEqual(13);
  queue[Symbol.dispose]();
  await tick();
  expect([counts.ended, budget.bufferedBytes]).toEqual([3, 0]);
});

test('starts a request that canPrefetch rejects only when its chunks are read', async () => {
  const started = [];
  const { queue, enqueue } = createQueue(async (name) => void started.push(name), {
    canPrefetch: (name) => name === 'prefetched',
  });
  for (const name of ['skipped', 'deferred', 'prefetched']) enqueue(name);
  await tick();
  queue.dequeue();
  await drainQueue(queue);
  expect(started).toEqual(['prefetched', 'deferred']);
});

test("throws a download's error when that request is processed", async () => {
  const { queue, enqueue } = createQueue(async (name, { push }) => {
    if (name === 'bad') throw new Error('broken');
    await tick();
    push(name, 0);
  });
  const chunks = [];
  enqueue('good');
  enqueue('bad');
  await expect(drainQueue(queue, (chunk) => chunks.push(chunk))).rejects.toThrow('broken');
  expect(chunks).toEqual(['good']);
});
