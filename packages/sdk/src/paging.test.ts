import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { iterateListing } from './paging.ts';

const NO_CHANGE = { added: 0, removedAt: 0, removed: 0 };

const createItems = (prefix, count) =>
  Array.from({ length: count }, (_, index) => ({ id: prefix + index }));

test('yields each remaining item once despite insertions and deletions between pages', async () => {
  const change = fc.record({ added: fc.nat(1200), removedAt: fc.nat(2000), removed: fc.nat(700) });
  const property = fc.asyncProperty(
    fc.nat(2500),
    fc.array(change, { maxLength: 6 }),
    async (count, changes) => {
      const listing = createItems('old', count);
      const yielded = [];
      let reads = 0;
      async function readPage({ page, limit }) {
        const { added, removedAt, removed } = changes[reads++] ?? NO_CHANGE;
        listing.splice(removedAt, removed);
        listing.unshift(...createItems(`new${reads}-`, added));
        return listing.slice((page - 1) * limit, page * limit);
      }
      for await (const item of iterateListing(readPage)) yielded.push(item);

      const seen = new Set(yielded);
      expect(seen.size).toBe(yielded.length);
      expect(listing.filter((item) => item.id.startsWith('old') && !seen.has(item))).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('reads an unchanged listing with few overlapping pages', async () => {
  const listing = createItems('run', 20_000);
  const yielded = [];
  let reads = 0;
  async function readPage({ page, limit }) {
    reads++;
    return listing.slice((page - 1) * limit, page * limit);
  }
  for await (const item of iterateListing(readPage)) yielded.push(item);
  expect(yielded).toEqual(listing);
  expect(reads).toBeLessThan(50);
});
