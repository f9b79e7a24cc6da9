import { setImmediate as tick } from 'node:timers/promises';
import { decodeChunk, parseLines } from '@mapmill/store';
import { expect, test, vi } from 'vitest';
import { LinkWriter } from './link-writer.ts';

// Chunks are compressed one after another, so that no result depends on the threads' timing.
vi.mock('@mapmill/store', async (importOriginal) => {
  const store = await importOriginal();
  let last = Promise.resolve();
  const encodeLines = (...chunk) => (last = last.then(() => store.encodeLines(...chunk)));
  return { ...store, encodeLines };
});

const requester = { workspaceId: 'one', signal: new AbortController().signal };

/** A map of links with URLs of 8,000 characters, which counts how many have been read from it. */
function createLongMap(count) {
  const map = { read: 0, batches: generateBatches() };
  async function* generateBatches() {
    while (map.read < count) {
      map.read += 1;
      yield [{ url: `https://a.example/${map.read}`.padEnd(8000, 'x'), source: 'sitemap' }];
    }
  }
  return map;
}

test('splits links into chunks by size and preserves their order', async () => {
  const chunks = [];
  chunks.push(
    await new LinkWriter().write(
      createLongMap(100).batches,
      async (chunk) => chunks.push(chunk),
      requester,
    ),
  );

  const inOrder = chunks.toSorted((a, b) => a.firstIndex - b.firstIndex);
  expect(inOrder.map(({ firstIndex, count }) => [firstIndex, count])).toEqual([
    [0, 33],
    [33, 33],
    [66, 33],
    [99, 1],
  ]);
  const links = (await Promise.all(inOrder.map(decodeChunk))).flatMap(parseLines);
  expect(links.map(({ url }) => Number.parseInt(url.split('/')[3]))).toEqual(
    Array.from({ length: 100 }, (_, index) => index + 1),
  );
});

test('buffers one chunk per large map while the database is slow, and completes a small map', async () => {
  const writer = new LinkWriter();
  const stopping = new AbortController();
  const database = Promise.withResolvers();
  const store = () => database.promise;
  const maps = Array.from({ length: 20 }, () => createLongMap(100_000));
  const writes = Promise.allSettled(
    maps.map((map) => writer.write(map.batches, store, { ...requester, signal: stopping.signal })),
  );

  expect(await writer.write(createLongMap(5).batches, store, requester)).toMatchObject({
    count: 5,
  });
  await tick();
  expect(maps.reduce((sum, map) => sum + map.read, 0)).toBe((20 + 4) * 33);

  stopping.abort();
  expect((await writes).map(({ status }) => status)).toEqual(Array(20).fill('rejected'));
});

test('rejects with the error of a failed write', async () => {
  const map = createLongMap(100_000);
  const store = vi.fn().mockRejectedValue(new Error('The lease is lost.'));
  await expect(new LinkWriter().write(map.batches, store, requester)).rejects.toThrow(
    'lease is lost',
  );
  expect(map.read).toBeLessThan(1000);
});

test('completes large maps oldest first without delaying another workspace', async () => {
  const writer = new LinkWriter();
  const ended = [];
  const write = async (name, workspaceId) => {
    await writer.write(createLongMap(33 * 12).batches, () => tick(), { ...requester, workspaceId });
    ended.push(name);
  };
  await Promise.all([
    ...Array.from({ length: 16 }, (_, index) => write(index, 'one')),
    write('other', 'two'),
  ]);
  expect(ended.indexOf('other')).toBeLessThan(8);
  expect(ended.indexOf(0)).toBeLessThan(8);
  expect(ended.indexOf(15)).toBeGreaterThan(8);
});
