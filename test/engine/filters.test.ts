import { expect, test } from 'vitest';
import { buildHtmlPage, buildUrlset } from '../support/site.ts';
import { SITE, at, mapWeb, withSitemap } from './web.ts';

const buildSite = (paths, more = {}) => withSitemap(buildUrlset(at(...paths)), more);
const docs = buildSite(['/api', '/x', '/reference', '/API%20Reference', '/reference/api']);

test('search ranks by words matched, then by document order, before the limit', async () => {
  const ranked = at('/API%20Reference', '/reference/api', '/api', '/reference');
  expect(await mapWeb(docs, { search: ' api  REFERENCE api' })).toMatchObject({
    urls: ranked,
    truncated: false,
  });
  for (const limit of [1, 2, 3]) {
    const result = await mapWeb(docs, { search: 'api reference', limit });
    expect(result).toMatchObject({ urls: ranked.slice(0, limit), truncated_by: 'limit' });
  }
});

test('searchMode "phrase" matches one substring', async () => {
  expect((await mapWeb(docs, { search: 'api reference', searchMode: 'phrase' })).urls).toEqual(
    at('/API%20Reference'),
  );
});

test("search finds a sitemap's entry by the text of the page's link to it", async () => {
  const routes = buildSite(['/p/1', '/p/2'], { '/': buildHtmlPage('<a href="/p/2/">Pricing</a>') });
  expect((await mapWeb(routes, { search: 'pricing' })).links).toEqual([
    { url: `${SITE}/p/2`, source: 'sitemap', title: 'Pricing' },
  ]);
});

test('path patterns apply before the limit, to the escaped or the decoded path', async () => {
  const routes = buildSite(['/x', '/café/draft', '/café/1', '/caf%C3%A9/2']);
  const result = await mapWeb(routes, {
    includePaths: ['^/café/'],
    excludePaths: ['draft$'],
    limit: 2,
  });
  expect(result).toMatchObject({ urls: at('/caf%C3%A9/1', '/caf%C3%A9/2'), truncated: false });
  await expect(mapWeb(routes, { includePaths: ['('] })).rejects.toMatchObject({
    code: 'INVALID_ATTRIBUTES',
  });
});

test('modifiedSince excludes older entries even if the seed links to them, and counts undated ones', async () => {
  const dated = {
    '/old': '2026-07-31',
    '/day': '2026-08-01',
    '/zone': '2026-08-01T13:00:00+02:00',
    '/new': 'Sun, 02 Aug 2026 00:00:00 GMT',
  };
  const entries = Object.entries(dated).map(([path, lastmod]) => ({ loc: SITE + path, lastmod }));
  const routes = withSitemap(buildUrlset([...entries, `${SITE}/undated`]), {
    '/': buildHtmlPage('<a href="/old">Old</a>'),
  });
  expect(await mapWeb(routes, { modifiedSince: '2026-08-01T12:00:00' })).toMatchObject({
    urls: at('/day', '/new', '/undated'),
    diagnostics: [{ code: 'entries_undated', count: 1 }],
  });
});

const mixed = buildSite(['/x', '/docs/1', '/docs-old', '/y', '/docs'], {
  '/docs/': buildHtmlPage(),
});
const seed = `${SITE}/docs/`;

test("lists the seed's path first only if limit would truncate it", async () => {
  expect((await mapWeb(mixed, { seed, limit: 5 })).urls).toEqual(
    at('/x', '/docs/1', '/docs-old', '/y', '/docs'),
  );
  expect(await mapWeb(mixed, { seed, limit: 3 })).toMatchObject({
    urls: at('/docs/1', '/docs', '/x'),
    truncated_by: 'limit',
  });
});

test("filterByPath keeps the seed's path, on a segment boundary", async () => {
  expect((await mapWeb(mixed, { seed, filterByPath: true })).urls).toEqual(at('/docs/1', '/docs'));
});

test('returns the valid fields of an entry, and omits invalid ones', async () => {
  const routes = withSitemap(
    buildUrlset([
      { loc: `${SITE}/a`, lastmod: '2026-08-01', changefreq: ' Daily ', priority: '0,8' },
      { loc: `${SITE}/b`, lastmod: '0000-00-00', changefreq: 'often', priority: '7' },
    ]),
  );
  expect((await mapWeb(routes)).links).toStrictEqual([
    {
      url: `${SITE}/a`,
      source: 'sitemap',
      lastmod: '2026-08-01',
      changefreq: 'daily',
      priority: 0.8,
    },
    { url: `${SITE}/b`, source: 'sitemap' },
  ]);
});

test('decodes double-escaped ampersands', async () => {
  const routes = withSitemap(
    buildUrlset([`${SITE}/p?a=1&amp;amp;b=2`, `<![CDATA[${SITE}/q?a=1&#038;b=2]]>`]),
  );
  expect((await mapWeb(routes, { ignoreQueryParameters: false })).urls).toEqual(
    at('/p?a=1&b=2', '/q?a=1&b=2'),
  );
});
