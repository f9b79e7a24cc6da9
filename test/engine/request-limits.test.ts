import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildHtmlPage, buildRobotsTxt, buildUrlset, createGate } from '../support/site.ts';
import { buildPage, buildPages, createList, crawlWeb, withFallback } from './pages.ts';
import {
  AB,
  SITE,
  at,
  resetAfter,
  respondInSequence,
  mapWeb,
  redirect,
  startTimedMap,
  startWeb,
  withSitemap,
} from './web.ts';

test('an audit of pages with 50,000 links ends within its grace period after timeout', async () => {
  const buildHub = (name) =>
    `<html>${createList(50_000, (index) => `<a href="/p${name}-${index}">${index}</a>`).join('')}`;
  const routes = withFallback({ '/': buildHub('') }, ({ pathname }) =>
    /^\/p-\d$/.test(pathname) ? buildHub(pathname.slice(2)) : undefined,
  );
  const map = await startTimedMap(routes, {
    followLinks: 'always',
    checkPages: true,
    maxPages: 100_000,
    timeout: 5000,
  });
  await expect.poll(() => map.server.requests.map(({ url }) => url)).toContain(`${SITE}/p-0`);
  await map.clock.advance(5000 + 1000);
  const result = await map.result;
  expect(result).toMatchObject({ truncated_by: 'timeout', complete: false });
  expect(result.urls[0]).toBe(`${SITE}/`);
  // The unchecked links that are still queued after the grace period are not processed.
  expect(result.total).toBeLessThan(50_000);
  expect(result.requested.length).toBeLessThan(200);
});

const SLOW_HOME = buildHtmlPage(
  '<a href="/a">Pricing</a>',
  '<link rel="alternate" hreflang="de" href="/b">',
).body;

test.each([
  [{ search: 'pricing' }, at('/a')],
  [{ language: 'en' }, at('/a')],
])('with %o, a seed page that takes 15 s gives the same list', async (options, urls) => {
  const home = createGate(SLOW_HOME);
  const routes = withSitemap(buildUrlset(AB), { '/': home.route });
  const map = await startTimedMap(routes, { timeout: 60_000, requestTimeout: 600_000, ...options });
  await map.waitForTimer(20_000);
  await map.clock.advance(15_000);
  home.open();
  expect(await map.result).toMatchObject({ urls, complete: true });
});

test('with search, a seed page that takes over a third of timeout is a warning', async () => {
  const home = createGate(SLOW_HOME);
  const routes = withSitemap(buildUrlset(AB), { '/': home.route });
  const map = await startTimedMap(routes, { timeout: 3000, search: 'pricing' });
  await map.waitForTimer(1000);
  await map.clock.advance(1000);
  home.open();
  expect(await map.result).toMatchObject({
    complete: false,
    codes: expect.arrayContaining(['seed_page_slow']),
  });
});

test('maxPages counts redirect targets exactly, and the list does not depend on delays', async () => {
  const { client, server } = await startWeb({});
  const chainLengths = fc.array(fc.nat(3), { minLength: 2, maxLength: 6 });
  const delays = fc.array(fc.nat(6), { minLength: 5, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(
      chainLengths,
      fc.integer({ min: 1, max: 16 }),
      fc.boolean(),
      delays,
      async (lengths, maxPages, checkPages, delaysMs) => {
        const mapWithDelays = async (getDelayMs) => {
          server.requests.length = 0;
          server.routes = {
            '/': buildPage(
              'Home',
              lengths.map((_, chain) => `/hop-${chain}-0`),
            ),
          };
          for (const [chain, length] of lengths.entries()) {
            for (let hop = 0; hop <= length; hop++) {
              const {
                status = 200,
                headers,
                body,
              } = hop < length ? redirect(`/hop-${chain}-${hop + 1}`) : buildPage(`Page ${chain}`);
              server.routes[`/hop-${chain}-${hop}`] = (_request, response) =>
                setTimeout(
                  () => response.writeHead(status, headers).end(body),
                  getDelayMs(chain + hop),
                );
            }
          }
          const result = await client.map(SITE, {
            followLinks: 'always',
            sitemapMode: 'skip',
            maxPages,
            checkPages,
          });
          const pageCount = 1 + lengths.reduce((sum, length) => sum + length + 1, 0);
          const hopCount = server.requests.filter(({ url }) => url.includes('/hop-')).length;
          expect([1 + hopCount, result.truncated]).toEqual([
            Math.min(maxPages, pageCount),
            pageCount > maxPages,
          ]);
          return result.links;
        };
        expect(await mapWithDelays((index) => delaysMs[index % 5])).toEqual(
          await mapWithDelays(() => 0),
        );
      },
    ),
    { seed: 20270108, numRuns: 20 },
  );
});

test.each([
  ['/sitemap.xml', {}],
  ['/maps/all.xml', {}],
  ['/sitemap.xml', { respectRobotsTxt: true }],
  ['/sitemap.xml', { followLinks: 'always' }],
])('a seed of %s with %o is requested once', async (path, options) => {
  const routes = {
    '/robots.txt': buildRobotsTxt(path),
    [path]: buildUrlset(AB),
    ...buildPages({ '/a': [], '/b': [] }),
  };
  const { urls, requested } = await mapWeb(routes, { seed: SITE + path, ...options });
  expect(urls).toEqual(expect.arrayContaining(AB));
  expect(requested.filter((url) => url === SITE + path)).toHaveLength(1);
});

test('a seed that redirects to a sitemap requests it once', async () => {
  const routes = { '/map': redirect('/sitemap_index.xml'), '/sitemap_index.xml': buildUrlset(AB) };
  expect(await mapWeb(routes, { seed: `${SITE}/map` })).toMatchObject({ urls: AB, complete: true });
});

const PARTIAL_PAGE = '<html><a href="/b">B</a><a href="/lo';

test.each([
  ['is truncated again', resetAfter(PARTIAL_PAGE)],
  ['redirects to a file: URL', redirect('file:///missing')],
])('a truncated page whose retry %s makes a crawl incomplete', async (_name, retry) => {
  const routes = {
    ...buildPages({ '/': ['/a'], '/b': [] }),
    '/a': respondInSequence(resetAfter(PARTIAL_PAGE), retry),
  };
  expect(await crawlWeb(routes)).toMatchObject({ complete: false, codes: ['page_failed'] });
});

test('a proxy error after a partial body fails the map', async () => {
  const routes = { '/': respondInSequence(resetAfter(PARTIAL_PAGE), { status: 407 }) };
  await expect(mapWeb(routes)).rejects.toMatchObject({ code: 'PROXY_UNAVAILABLE' });
});

test.each([
  ['windows-1252', [0xe9], '/%C3%A9?q=%E9'],
  ['windows-1251', [0xe4], '/%D0%B4?q=%E4'],
  ['iso-8859-16', [0xba], '/%C8%99?q=%BA'],
  ['shift_jis', [0x93, 0xfa], '/%E6%97%A5?q=%93%FA'],
  ['utf-8', [0xc3, 0xa9], '/%C3%A9?q=%C3%A9'],
])(
  "encodes a link's query in the page's charset %s, and its path in UTF-8",
  async (charset, bytes, path) => {
    const text = String.fromCharCode(...bytes);
    const page = {
      headers: { 'content-type': `text/html; charset=${charset}` },
      body: Buffer.from(`<html><a href="/${text}?q=${text}">Link</a>`, 'latin1'),
    };
    const routes = { ...buildPages({ '/': ['/a'], [path]: [] }), '/a': page };
    expect((await crawlWeb(routes)).urls).toEqual(at('/', '/a', path));
  },
);
