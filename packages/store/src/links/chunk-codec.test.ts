import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeChunk, encodeChunk } from './chunk-codec.ts';

test('encodeChunk writes one line per link for any text and nested objects', async () => {
  const text = fc.string({
    unit: fc.constantFrom('},{', '"', '\\', '\n', 'url', ':', 'é', '},{"url"'),
  });
  const nested = fc.array(fc.record({ url: text }, { noNullPrototype: true }));
  const link = fc.record(
    { title: text, url: text, priority: fc.nat(1), nested },
    { requiredKeys: ['url'], noNullPrototype: true },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(link, { minLength: 1 }), async (links) => {
      const lines = (await decodeChunk(await encodeChunk(0, links))).toString().split('\n');
      expect(lines.pop()).toBe('');
      expect(lines.map((line) => JSON.parse(line))).toEqual(links);
    }),
    { seed: 3, numRuns: 300 },
  );
});
