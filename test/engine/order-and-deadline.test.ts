import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  createGate,
  buildHtmlPage,
  buildPageUrls,
  buildSitemapIndex,
  buildUrlset,
} from '../support/site.ts';
import {
  AB,
  SITE,
  at,
  mapWeb,
  stall,
  startWeb,
  withChildren,
  startTimedMap,
  withSitemap,
} from './web.ts';

const documentShape = fc.record({
  delayMs: fc.integer({ min: 0, max: 15 }),
  isIndex: fc.boolean(),
  items: fc.array(fc.nat(11), { maxLength: 6 }),
});

/** The entries that a sequential depth-first traversal lists. */
function readInOrder(documents, index, seen = new Set()) {
  if (seen.has(index)) return [];
  seen.add(index);
  const { isIndex, items } = documents[index];
  if (isIndex) return items.flatMap((child) => readInOrder(documents, child, seen));
  return items.map((item) => `${SITE}/p/${item * (index % 3)}`);
}

test('lists any graph of indexes in document order, under any delays', async () => {
  const { client, server } = await startWeb({}, { budget: { bufferedBytes: 1000 } });
  const sites = fc.array(documentShape, { minLength: 12, maxLength: 12 });
  const limits = fc.option(fc.integer({ min: 1, max: 12 }), { nil: undefined });
  await fc.assert(
    fc.asyncProperty(sites, limits, async (documents, limit) => {
      documents[0] = { delayMs: 0, isIndex: true, items: [5, 1, 9, 3] };
      server.routes = withChildren(
        documents.map(({ delayMs, isIndex, items }, index) => {
          const body = isIndex
            ? buildSitemapIndex(items.map((child) => `/${child}.xml`))
            : buildUrlset(readInOrder(documents, index));
          return (_request, response) => setTimeout(() => response.end(body), delayMs);
        }),
      );
      const all = [...new Set(readInOrder(documents, 0))];
      const result = await client.map(SITE, { sitemap: `${SITE}/0.xml`, limit });
      expect(result.links.map((link) => link.url)).toEqual(all.slice(0, limit));
      expect(result.truncated).toBe(all.length > (limit ?? Infinity));
      expect(client.budgetSpent).toBe(false);
    }),
    { seed: 20270101, numRuns: 60 },
  );
});

test('stops fetching after limit is exceeded', async () => {
  const children = Array.from({ length: 200 }, (_, index) =>
    buildUrlset(buildPageUrls(SITE, 50, index * 50)),
  );
  const result = await mapWeb(withChildren(children), { limit: 60 });
  expect(result).toMatchObject({ urls: buildPageUrls(SITE, 60), truncated_by: 'limit' });
  expect(result.sitemaps).toHaveLength(201);
  expect(result.requested.length).toBeLessThan(30);
});

test('repeated entries do not truncate a list of exactly limit URLs', async () => {
  const routes = withChildren([buildUrlset(AB), buildUrlset(AB)], {
    '/': buildHtmlPage('<a href="/a">A</a>'),
  });
  expect(await mapWeb(routes, { limit: 2 })).toMatchObject({
    urls: AB,
    truncated: false,
    warnings: [],
  });
});

test('at the timeout, lists the entries received from every sitemap, in order', async () => {
  const partialBody = buildUrlset(at('/a')).replace('</urlset>', '<url><loc>/x');
  const lastSitemap = createGate(buildUrlset(at('/b')));
  const sendPartialSitemap = (_request, response) => response.write(partialBody, lastSitemap.open);
  const routes = withChildren([stall, sendPartialSitemap, lastSitemap.route], {
    '/': buildHtmlPage('<a href="/c">C</a>'),
  });
  const map = await startTimedMap(routes, { timeout: 3000 });
  await map.waitForProgress({ sitemaps_read: 2 });
  await map.clock.advance(3000);
  const result = await map.result;
  expect(result).toMatchObject({
    urls: at('/a', '/b', '/c'),
    truncated_by: 'timeout',
    codes: ['deadline_reached'],
  });
  expect(result.sitemap_details.map((detail) => detail.outcome)).toEqual([
    'read',
    'skipped',
    'partial',
    'read',
  ]);
});

test.each(['/', '/robots.txt'])(
  'reads the sitemap after a third of timeout if %s never responds',
  async (path) => {
    const routes = withSitemap(buildUrlset(AB), { [path]: stall });
    const map = await startTimedMap(routes, { timeout: 3000 });
    await map.waitForTimer(1000);
    await map.clock.advance(1000);
    await map.waitForProgress({ links: 2 });
    await map.clock.advance(2000);
    expect(await map.result).toMatchObject({ urls: AB, truncated_by: 'timeout' });
  },
);

test('requestTimeout on the seed page truncates the map, and keeps the sitemap entries', async () => {
  const routes = withSitemap(buildUrlset(AB), { '/': stall });
  const map = await startTimedMap(routes, { requestTimeout: 20_000 });
  await map.waitForTimer(5000);
  await map.clock.advance(5000);
  await map.waitForProgress({ links: 2, sitemaps_read: 1 });
  expect(await map.runToEnd()).toMatchObject({ urls: AB, truncated_by: 'error' });
});

test('returns an empty map if nothing responds before the timeout', async () => {
  const result = await mapWeb({ '/': stall, '/robots.txt': stall }, { timeout: 200 });
  expect(result).toMatchObject({ urls: [], reason: 'timeout', truncated_by: 'timeout' });
});

test('downloads the first sitemap while later ones exhaust the budget', async () => {
  const first = createGate(buildSitemapIndex(['/late.xml']));
  const large = Array.from({ length: 12 }, (_, index) =>
    buildUrlset(buildPageUrls(SITE, 15_000, index * 15_000)),
  );
  const routes = withChildren([first.route, ...large], { '/late.xml': buildUrlset(AB) });
  const { client } = await startWeb(routes, { budget: { bufferedBytes: 500_000 } });
  const mapping = client.map(SITE);
  await expect.poll(() => client.budgetSpent).toBe(true);
  first.open();
  const { links, truncated } = await mapping;
  expect(links.map((link) => link.url).join()).toBe(
    [...AB, ...buildPageUrls(SITE, 180_000)].join(),
  );
  expect([truncated, client.budgetSpent]).toEqual([false, false]);
});

test('does not wait for the seed page after limit is exceeded', async () => {
  const result = await mapWeb(withSitemap(buildUrlset(AB), { '/': stall }), {
    limit: 1,
    requestTimeout: 600_000,
  });
  expect(result).toMatchObject({ urls: at('/a'), truncated_by: 'limit', page_status_code: null });
});

test('prefetches beyond stalled sitemaps in a map with a limit', async () => {
  const routes = withChildren([stall, stall, stall, stall, buildUrlset(AB)]);
  const map = await startTimedMap(routes, { limit: 100, timeout: 3000 });
  await expect.poll(() => map.server.requests.map(({ url }) => url)).toContain(`${SITE}/0.xml`);
  await map.clock.advance(2000);
  await map.waitForProgress({ sitemaps_read: 2 });
  await map.clock.advance(1000);
  expect(await map.result).toMatchObject({ urls: AB, truncated_by: 'timeout' });
});
