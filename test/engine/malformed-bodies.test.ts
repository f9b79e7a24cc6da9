import { gzipSync as gzip } from 'node:zlib';
import { expect, test } from 'vitest';
import { buildHtmlPage, buildPageUrls, buildSitemapIndex, buildUrlset } from '../support/site.ts';
import {
  AB,
  SITE,
  at,
  repeatForever,
  mapWeb,
  redirect,
  withChildren,
  startTimedMap,
  withSitemap,
} from './web.ts';

const sitemapStart = buildUrlset(AB).replace('</urlset>', '');

test.each(
  Object.entries({
    'white space': repeatForever(sitemapStart, ' '),
    'one URL': repeatForever(`${sitemapStart}<url><loc>`, 'a'),
    'one comment': repeatForever(`${sitemapStart}<!--`, 'a'),
    'one tag': repeatForever(`${sitemapStart}<url `, 'a="b" '),
    nesting: repeatForever(sitemapStart, '<a>'),
    'one line': repeatForever(`${AB.join('\n')}\n`, 'a'),
  }),
)('truncates a sitemap with endless %s, and lists its first entries', async (_name, body) => {
  expect(await mapWeb(withSitemap(body))).toMatchObject({
    urls: AB,
    truncated_by: 'bytes',
    codes: ['sitemap_too_large'],
  });
});

test('truncates endless entries at maxSitemapBytes', async () => {
  const body = repeatForever(sitemapStart, `<url><loc>${AB[0]}</loc></url>`);
  expect(await mapWeb(withSitemap(body), { maxSitemapBytes: 500_000 })).toMatchObject({
    urls: AB,
    truncated_by: 'bytes',
    sitemap_details: [{ bytes: 500_000, outcome: 'partial' }],
  });
});

test('reads a sitemap of exactly maxSitemapBytes completely', async () => {
  const body = buildUrlset(AB);
  expect(await mapWeb(withSitemap(body), { maxSitemapBytes: body.length })).toMatchObject({
    urls: AB,
    truncated: false,
  });
});

test('counts bytes after decompression', async () => {
  const bomb = gzip(gzip(sitemapStart + '<x/>'.repeat(5_000_000)));
  expect(await mapWeb(withSitemap(bomb), { maxSitemapBytes: 100_000 })).toMatchObject({
    urls: AB,
    truncated_by: 'bytes',
  });
});

test.each(
  Object.entries({
    'endless invalid text': repeatForever('', 'x'),
    'too many layers of gzip': gzip(gzip(gzip(gzip(buildUrlset(at('/c')))))),
    'a redirect loop': redirect('/0.xml'),
    'a redirect to a file': redirect('file:///etc/hostname'),
    'an empty body': '',
    'an error message with a URL': { status: 403, body: `Denied. See\n${SITE}/help\n` },
    'a page': buildHtmlPage(),
  }),
)('reports a child sitemap that is %s, and reads the others', async (_name, body) => {
  const result = await mapWeb(withChildren([body, buildUrlset(AB)]));
  expect(result).toMatchObject({
    urls: AB,
    truncated_by: 'error',
    warnings: [expect.stringContaining('/0.xml')],
  });
});

test('lists the entries that a slow response delivered before requestTimeout', async () => {
  const sendSlowly = (_request, response) => {
    response.write(sitemapStart);
    const timer = setInterval(() => response.write(' '), 20);
    response.on('close', () => clearInterval(timer));
  };
  const map = await startTimedMap(withSitemap(sendSlowly), { requestTimeout: 2_000 });
  await map.waitForProgress({ links: 2 });
  expect(await map.runToEnd()).toMatchObject({ urls: AB, truncated_by: 'error' });
});

test('an endless page yields the links at its start', async () => {
  const result = await mapWeb({ '/': repeatForever('<html><a href="/a">A</a>', '<div>') });
  expect(result).toMatchObject({
    urls: at('/a'),
    truncated_by: 'bytes',
    codes: ['page_too_large', 'coverage_limited'],
  });
});

test('an endless robots.txt yields the sitemaps at its start', async () => {
  const robots = repeatForever(`Sitemap: ${SITE}/sitemap.xml\n`, 'Disallow: /x\n');
  expect(await mapWeb(withSitemap(buildUrlset(AB), { '/robots.txt': robots }))).toMatchObject({
    urls: AB,
    codes: ['robots_failed'],
  });
});

test('stops following indexes at the maximum nesting depth', async () => {
  const chain = Array.from({ length: 60 }, (_, index) =>
    buildSitemapIndex(at(`/${index + 1}.xml`)),
  );
  const routes = {
    ...withChildren(chain),
    '/sitemap.xml': buildSitemapIndex(at('/0.xml', '/pages.xml')),
    '/pages.xml': buildUrlset(AB),
  };
  const result = await mapWeb(routes);
  expect(result).toMatchObject({
    urls: AB,
    truncated_by: 'sitemaps',
    codes: ['sitemaps_too_deep'],
  });
  expect(result.requested).not.toContain(`${SITE}/40.xml`);
});

test('aggregates warnings with the same code, and removes control characters', async () => {
  const children = [
    buildUrlset(['bad\u0000\u001b[2J&#xD800;', ...buildPageUrls(SITE, 1)]),
    ...Array.from({ length: 30 }, () => ({ status: 404 })),
  ];
  const { warnings, diagnostics, truncated } = await mapWeb(withChildren(children));
  expect(warnings).toHaveLength(7);
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ code: 'sitemap_not_found', count: 25 }),
  );
  expect(warnings.join('')).not.toMatch(/[\p{Cc}\p{Cs}]/u);
  expect(truncated).toBe(false);
});

test('truncates the links of a page whose <base> makes them very long', async () => {
  const page = buildHtmlPage(
    '<a href="a">A</a>'.repeat(5000),
    `<base href="/${'x'.repeat(8000)}/">`,
  );
  expect(await mapWeb({ '/': page })).toMatchObject({ total: 1, truncated_by: 'bytes' });
});

test('malformed child URLs do not affect the other children', async () => {
  const odd = [
    '/%E0%A4%A',
    '/%',
    'http://unix/nowhere.sock:/x',
    'http://site.test:0/',
    'http://a_b.test/\\',
    'mailto:x',
  ];
  const result = await mapWeb(
    withSitemap(buildSitemapIndex([...odd, '/m.xml']), { '/m.xml': buildUrlset(AB) }),
  );
  expect(result.urls).toEqual(AB);
});

test('an HTML page served as robots.txt declares no sitemap', async () => {
  const page = buildHtmlPage('<p>Sitemap: all our pages.</p>');
  expect(await mapWeb(withSitemap(buildUrlset(AB), { '/robots.txt': page }))).toMatchObject({
    urls: AB,
    warnings: [],
  });
});
