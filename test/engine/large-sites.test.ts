import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { buildPageUrls, buildUrlset } from '../support/site.ts';
import { SITE, mapWeb, withChildren } from './web.ts';

const LONG_SEGMENT = 'x'.repeat(400);
const buildEntry = (loc, index) => ({ loc, lastmod: '2026-08-01', priority: (index % 10) / 10 });

test('the parser thread returns every entry, field and warning', async () => {
  const documents = Array.from({ length: 24 }, (_, part) =>
    buildPageUrls(`${SITE}/${LONG_SEGMENT}`, 3000, part * 3000).map(buildEntry),
  );
  const bodies = documents.map((entries) => buildUrlset(entries));
  bodies[23] = bodies[23].replace('</urlset>', '<url><loc>/cut');
  const { links, ...result } = await mapWeb(withChildren(bodies.map((body) => gzipSync(body))));

  const listed = links.map(({ url: loc, lastmod, priority }) => ({ loc, lastmod, priority }));
  expect(JSON.stringify(listed) === JSON.stringify(documents.flat())).toBe(true);
  expect(result).toMatchObject({ codes: ['sitemap_cut_off'], truncated_by: 'error' });
  expect(result.sitemap_details.at(-1)).toMatchObject({ entries: 3000, outcome: 'partial' });
});
