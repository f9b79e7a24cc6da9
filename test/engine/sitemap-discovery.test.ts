import { gzipSync as gzip } from 'node:zlib';
import { expect, test } from 'vitest';
import { buildHtmlPage, buildRobotsTxt, buildSitemapIndex, buildUrlset } from '../support/site.ts';
import { AB, SITE, at, mapWeb, redirect, withChildren, startTimedMap, withSitemap } from './web.ts';

const feed = `<rss><channel><item><link>${AB[0]}</link></item><item><link>${AB[1]}</link></item></channel></rss>`;

test.each([
  `\uFEFFsitemap:${SITE}/m.xml`,
  `User-agent: *\rDisallow: /x\rSitemap : ${SITE}/m.xml # all\r`,
  'Sitemap: /m.xml',
  'Sitemap: m.xml',
  'Sitemap: site.test/m.xml',
  `Sitemap ${SITE}/m.xml`,
  `Site-map: "${SITE}/m.xml"`,
  `Sitemap: ${SITE}/m.xml, ${SITE}/m.xml#again`,
  `<html><body><pre>Sitemap: ${SITE}/m.xml</pre></body></html>`,
  `Sitemap:\n# Sitemap: ${SITE}/old.xml\n# <b>Sitemap: ${SITE}/old.xml\nSitemap: ${SITE}/m.xml`,
  `User-agent: * Disallow: /x Sitemap: ${SITE}/m.xml User-agent: x Disallow: /`,
  `# ours\\nUser-agent: *\\r\\nSitemap: ${SITE}/m.xml\\n`,
  `Disallow: /tmp/Sitemap: ${SITE}/m.xml`,
  `Sitemap: <${SITE}/m.xml>`,
  `Sitemap：${SITE}/m.xml`,
  `Sitemap:\r\n${SITE}/m.xml\r\n# ${SITE}/old.xml\r\n${SITE}/about`,
  `{\\rtf1\\ansi\n\\f0 User-agent: *\\\nSitemap: ${SITE}/m.xml}`,
  `# User-agent: * Allow: / Sitemap: ${SITE}/old.xml\nSitemap: ${SITE}/m.xml`,
])('finds the sitemap in a robots.txt of %j', async (robots) => {
  const result = await mapWeb({
    '/': buildHtmlPage(),
    '/robots.txt': robots,
    '/m.xml': buildUrlset(AB),
  });
  expect(result).toMatchObject({ urls: AB, warnings: [], sitemaps: at('/m.xml') });
});

test.each([
  '/sitemap.xml',
  '/sitemap_index.xml',
  '/sitemap-index.xml',
  '/wp-sitemap.xml',
  '/sitemap.txt',
  '/sitemap.xml.gz',
])('probes %s, and reports nothing about the missing candidates', async (path) => {
  const result = await mapWeb({ '/': buildHtmlPage(), [path]: gzip(buildUrlset(AB)) });
  expect(result).toMatchObject({ urls: AB, diagnostics: [], sitemaps: at(path) });
});

test.each([
  ['an error', { status: 504 }],
  ['no response', () => {}],
])('reports sitemap_failed if one probe gets %s and the others get 404', async (_name, route) => {
  const routes = { '/': buildHtmlPage('<a href="/c">C</a>'), '/sitemap.xml': route };
  const map = await startTimedMap(routes, { requestTimeout: 600_000 });
  // The seed page, robots.txt and nine probes.
  await expect.poll(() => new Set(map.server.requests.map(({ url }) => url)).size).toBe(11);
  if (typeof route === 'function') await map.waitForTimer(600_000);
  expect(await map.runToEnd()).toMatchObject({
    urls: at('/c'),
    truncated_by: 'error',
    codes: ['sitemap_failed', 'coverage_limited'],
    sitemaps: at('/sitemap.xml'),
  });
});

test('a failed sitemap truncates the map although a feed was read', async () => {
  const home = buildHtmlPage('', '<link rel="alternate" type="application/rss+xml" href="/feed">');
  const result = await mapWeb({ '/': home, '/feed': feed, '/sitemap.xml': { status: 500 } });
  expect(result).toMatchObject({ urls: AB, truncated_by: 'error' });
});

test.each([
  ['is forbidden', { '/sitemap.xml.gz': { status: 403 }, '/sitemap.txt': AB.join('\n') }],
  [
    'fails while another succeeds',
    { '/sitemap.txt': { status: 500 }, '/sitemap.xml': buildUrlset(AB) },
  ],
])('does not warn about a probe that %s', async (_name, routes) => {
  const result = await mapWeb({ '/': buildHtmlPage(), ...routes });
  expect(result).toMatchObject({ warnings: [], truncated: false, codes: ['sitemap_guess_failed'] });
});

test('reads only the sitemap that robots.txt declares, and fetches no listed page', async () => {
  const { requested } = await mapWeb(
    withSitemap(buildUrlset(AB), { '/': buildHtmlPage('<a href="/c">C</a>') }),
  );
  expect(requested.toSorted()).toEqual(at('/', '/robots.txt', '/sitemap.xml'));
});

test('warns about a missing declared sitemap, and probes the common names', async () => {
  const result = await mapWeb(
    withSitemap(buildUrlset(AB), { '/robots.txt': buildRobotsTxt(`${SITE}/old.xml`) }),
  );
  expect(result).toMatchObject({ urls: AB, codes: ['sitemap_not_found'], truncated: false });
});

test('reads a sitemap once if several probes redirect to it', async () => {
  const toIndex = redirect('/sitemap_index.xml');
  const result = await mapWeb({
    '/': buildHtmlPage(),
    '/sitemap.xml': toIndex,
    '/wp-sitemap.xml': toIndex,
    '/sitemap_index.xml': buildUrlset(AB),
  });
  expect(result).toMatchObject({ urls: AB, diagnostics: [], sitemaps: at('/sitemap_index.xml') });
});

test.each([
  '<link rel="sitemap" href="/f">',
  '<link rel="alternate" type="application/rss+xml" href="f">',
])('reads the document that the seed page names with %s', async (link) => {
  expect(await mapWeb({ '/': buildHtmlPage('', link), '/f': feed })).toMatchObject({
    urls: AB,
    codes: ['coverage_limited'],
  });
});

test("reads a sitemap under the seed's path first", async () => {
  const routes = withSitemap(buildUrlset(AB), {
    '/docs': buildHtmlPage(),
    '/docs/sitemap.xml': buildUrlset(at('/docs/x')),
  });
  expect((await mapWeb(routes, { seed: `${SITE}/docs` })).urls).toEqual([`${SITE}/docs/x`, ...AB]);
});

test.each(['/maps/all.xml', '/feed/', '/?feed=rss2', '/'])(
  'a seed of %s may itself be a sitemap or feed',
  async (path) => {
    const result = await mapWeb({ [path]: feed }, { seed: SITE + path, filterByPath: true });
    expect(result).toMatchObject({ urls: AB, codes: ['coverage_limited'], sitemaps: at(path) });
  },
);

test('a seed may be a robots.txt', async () => {
  expect(
    (await mapWeb(withSitemap(buildUrlset(AB)), { seed: ` ${SITE}/robots.txt ` })).urls,
  ).toEqual(AB);
});

test('the sitemap option maps that sitemap and its children, and nothing else', async () => {
  const routes = withChildren([buildSitemapIndex(['deep/pages.xml']), buildUrlset(at('/c'))], {
    '/deep/pages.xml': buildUrlset(AB),
  });
  const result = await mapWeb(routes, { sitemap: `${SITE}/0.xml` });
  expect(result).toMatchObject({
    urls: AB,
    requested: at('/0.xml', '/deep/pages.xml'),
    page_status_code: null,
  });
});

test('sitemapMode chooses between sitemaps and page links', async () => {
  const routes = withSitemap(buildUrlset(AB), { '/': buildHtmlPage('<a href="/c">C</a>') });
  expect((await mapWeb(routes)).urls).toEqual([...AB, `${SITE}/c`]);
  expect((await mapWeb(routes, { sitemapMode: 'only' })).urls).toEqual(AB);
  const skipped = await mapWeb(routes, { sitemapMode: 'skip' });
  expect(skipped).toMatchObject({
    urls: at('/c'),
    truncated: false,
    sitemap_details: [{ outcome: 'skipped' }],
  });
  expect(skipped.requested).not.toContain(`${SITE}/sitemap.xml`);
});

test.each(
  Object.entries({
    'an index written with <url>': buildUrlset(at('/pages-1.xml')).replaceAll(
      'urlset',
      'sitemapindex',
    ),
    'a urlset written with <sitemap>': buildSitemapIndex(at('/pages-1.xml')).replaceAll(
      'sitemapindex',
      'urlset',
    ),
    'a urlset that lists sitemaps as pages': buildUrlset(at('/sitemap.xml', '/post-sitemap.xml')),
    'a urlset that lists the parts of a sitemap': buildUrlset(at('/sitemap.xml?page=1')),
    'a text list of sitemaps': `${SITE}/post-sitemap.xml\n`,
  }),
)('follows %s', async (_name, body) => {
  const routes = withSitemap(body, {
    '/sitemap.xml?page=1': buildUrlset(AB),
    '/pages-1.xml': buildUrlset(AB),
    '/post-sitemap.xml': buildUrlset(AB),
  });
  expect(await mapWeb(routes)).toMatchObject({ urls: AB, warnings: [] });
});

test('follows a gzipped sitemap that a urlset names in upper case', async () => {
  const routes = withSitemap(buildUrlset(at('/SITEMAP.XML.gz')), {
    '/SITEMAP.XML.gz': gzip(buildUrlset(AB)),
  });
  expect((await mapWeb(routes)).urls).toEqual(AB);
});

test("lists an HTML page whose URL looks like a sitemap's", async () => {
  const pages = at('/a', '/guide/sitemap.xml');
  expect(
    await mapWeb(withSitemap(buildUrlset(pages), { '/guide/sitemap.xml': buildHtmlPage() })),
  ).toMatchObject({ urls: pages, warnings: [] });
});

test('sitemap_details describes each document', async () => {
  const { sitemap_details } = await mapWeb(withChildren([AB.join('\n'), { status: 403 }]));
  const parent = `${SITE}/sitemap.xml`;
  expect(sitemap_details).toMatchObject([
    { url: parent, parent: `${SITE}/robots.txt`, format: 'index', entries: 2, outcome: 'read' },
    {
      url: `${SITE}/0.xml`,
      parent,
      format: 'text',
      status_code: 200,
      entries: 2,
      bytes: 37,
      outcome: 'read',
    },
    { url: `${SITE}/1.xml`, parent, format: null, status_code: 403, entries: 0, outcome: 'failed' },
  ]);
});

test('maxSitemaps takes the first documents, and lists the rest as unread', async () => {
  const routes = withChildren(['/a', '/b', '/c', '/d'].map((path) => buildUrlset(at(path))));
  const result = await mapWeb(routes, { maxSitemaps: 3 });
  expect(result).toMatchObject({ urls: AB, truncated_by: 'sitemaps' });
  expect(result.sitemaps).toHaveLength(5);
  expect(result.requested).not.toContain(`${SITE}/2.xml`);
  expect((await mapWeb(routes, { maxSitemaps: 5 })).truncated).toBe(false);
});

test('probes that get 404 do not count against maxSitemaps', async () => {
  const result = await mapWeb(
    { '/': buildHtmlPage(), '/wp-sitemap.xml': buildUrlset(AB) },
    { maxSitemaps: 1 },
  );
  expect(result).toMatchObject({ urls: AB, truncated: false });
});

test('ignores a plain-text error message in response to a probe', async () => {
  const routes = { '/': buildHtmlPage(), '/sitemap.txt': `Not found. See\n${SITE}/help\n` };
  expect(await mapWeb(routes)).toMatchObject({
    urls: [],
    sitemaps: [],
    codes: ['coverage_limited'],
  });
});
