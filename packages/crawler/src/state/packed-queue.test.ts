import { expect, test } from 'vitest';
import { PackedQueue } from './packed-queue.ts';

test('keeps the order of many items, in a small part of their size', () => {
  const queue = new PackedQueue();
  const items = Array.from({ length: 10_500 }, (_, page) => ({ href: `https://a.test/é/${page}` }));
  const taken = [];
  for (const [index, item] of items.entries()) {
    queue.push(item);
    if (index % 7 === 0) taken.push(queue.shift());
  }
  expect(queue.packedBytes / queue.size).toBeLessThan(10);
  while (queue.size > 0) taken.push(queue.shift());
  expect([taken, queue.shift(), queue.packedBytes]).toEqual([items, undefined, 0]);
});
