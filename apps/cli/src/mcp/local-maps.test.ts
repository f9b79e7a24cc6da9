import type { MapResult } from '@mapmill/contracts';
import { expect, test } from 'vitest';
import { LocalMaps } from './local-maps.ts';

const CALL = { signal: new AbortController().signal, onProgress: () => {} };

test('evicts the least recently used map when the cache is full', async () => {
  const links = [{ url: `https://example.com/${'x'.repeat(900)}`, source: 'sitemap' }];
  const maps = new LocalMaps({ map: async () => ({ links }) as MapResult }, 3000);
  const mapSite = async () => (await maps.map('example.com', {}, CALL)).id;

  const [first, second] = [await mapSite(), await mapSite(), await mapSite()];
  await maps.read(first);
  await mapSite();

  expect(await maps.read(first)).toMatchObject({ batches: [links] });
  await expect(maps.read(second)).rejects.toThrow('call map_site again');
});
