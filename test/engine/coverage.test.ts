import { expect, test } from 'vitest';
import { buildHtmlPage, buildRobotsTxt, buildSitemapIndex, buildUrlset } from '../support/site.ts';
import { AB, SITE, at, linked, mapWeb, withChildren, withSitemap } from './web.ts';

const buildFeed = (...urls) =>
  `<rss><channel>${urls.map((url) => `<item><link>${url}</link></item>`).join('')}</channel></rss>`;
const home = linked({ '/': ['/c'] });

test.each([
  ['a complete sitemap', withSitemap(buildUrlset(AB)), 'sitemap', true],
  [
    'an index that lacks a child',
    withChildren([{ status: 404 }, buildUrlset(AB)]),
    'sitemap',
    false,
  ],
  [
    'an index with an unusable child',
    withSitemap(buildSitemapIndex(['/0.xml', 'None']), { '/0.xml': buildUrlset(AB) }),
    'sitemap',
    false,
  ],
  [
    'a urlset whose child fails',
    withSitemap(buildUrlset(at('/a', '/sitemap-2.xml')), { '/sitemap-2.xml': { status: 403 } }),
    'sitemap',
    false,
  ],
  [
    'a list that may be a spreadsheet',
    withSitemap(`${SITE}/a,Lamp\n${SITE}/b,200,OK\n`),
    'sitemap',
    false,
  ],
  ['a feed', withSitemap(buildFeed(...AB)), 'feed', false],
  ['one page', home, 'page', false],
  ['an empty sitemap', withSitemap(buildUrlset([]), home), 'page', false],
  [
    "another site's sitemap",
    withSitemap(buildUrlset(['http://other.test/a']), home),
    'page',
    false,
  ],
  ['a blocked page', { '/': { status: 403 } }, null, false],
])('sets coverage and complete for %s', async (_name, routes, coverage, complete) => {
  const result = await mapWeb(routes);
  expect(result).toMatchObject({ coverage, complete });
  expect(result.warnings.length > 0).toBe(!complete);
  expect(result.warnings.join().includes('followLinks')).toBe(['feed', 'page'].includes(coverage));
});

test('a map that limit truncates is not complete', async () => {
  expect(await mapWeb(withSitemap(buildUrlset(AB)), { limit: 1 })).toMatchObject({
    coverage: 'sitemap',
    complete: false,
  });
});

test('reads the sitemap beside a declared feed, and attributes shared pages to the sitemap', async () => {
  const routes = withSitemap(buildUrlset(AB), {
    '/robots.txt': buildRobotsTxt(`${SITE}/feed`),
    '/feed': buildFeed(...at('/b', '/new', '/photo.jpg')),
  });
  const { links, complete } = await mapWeb(routes);
  expect(links.map(({ url, source }) => [url, source])).toEqual([
    [`${SITE}/a`, 'sitemap'],
    [`${SITE}/b`, 'sitemap'],
    [`${SITE}/new`, 'feed'],
  ]);
  expect(complete).toBe(true);
});

test('follows 40 rel="next" pages of a feed, and stops at a cycle', async () => {
  const pages = Array.from({ length: 40 }, (_, page) => [
    `/feed?page=${page}`,
    `<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="?page=${(page + 1) % 40}"/><entry><link href="/p/${page}"/></entry></feed>`,
  ]);
  const routes = {
    '/': buildHtmlPage(),
    '/robots.txt': buildRobotsTxt('/feed?page=0'),
    ...Object.fromEntries(pages),
  };
  expect(await mapWeb(routes)).toMatchObject({ total: 40, truncated: false, coverage: 'feed' });
});

test('a linked feed whose next page fails truncates the map', async () => {
  const routes = {
    '/': buildHtmlPage('', '<link type="application/atom+xml" href="/f">'),
    '/f': '<feed><link rel="next" href="/f2"/><entry><link href="/a"/></entry></feed>',
    '/f2': { status: 403 },
  };
  expect(await mapWeb(routes)).toMatchObject({ urls: at('/a'), truncated_by: 'error' });
});

test('selection has only the options that select URLs', async () => {
  const options = { timeout: 50_000, limit: 9, excludePaths: ['x'] };
  expect((await mapWeb(home, options)).selection).toEqual({ excludePaths: ['x'] });
});
