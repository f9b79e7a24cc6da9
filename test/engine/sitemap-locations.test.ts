// The test's own proxy serves every host name in this file.
import { expect, test } from 'vitest';
import { buildHtmlPage, buildRobotsTxt, buildSitemapIndex, buildUrlset } from '../support/site.ts';
import { AB, SITE, anchors, at, linked, mapWeb, redirect, withSitemap } from './web.ts';

test.each(['/docs/v2/sitemap.xml', '/docs/sitemap_index.xml', '/docs/sitemap.xml.gz'])(
  'finds %s above the seed, and reads it before the declared one',
  async (path) => {
    const routes = withSitemap(buildUrlset(AB), {
      '/docs/v2/a/b.html': buildHtmlPage(),
      [path]: buildUrlset(at('/docs/x')),
    });
    const result = await mapWeb(routes, { seed: `${SITE}/docs/v2/a/b.html` });
    expect(result).toMatchObject({ urls: at('/docs/x', '/a', '/b'), warnings: [] });
  },
);

test.each([
  ['a redirect', redirect('/en/latest/intro/', 302)],
  ['a refresh', '<html><meta http-equiv="refresh" content="0; url=en/latest/intro/">'],
])('finds the sitemap in a parent directory of the target of %s', async (_name, home) => {
  const routes = withSitemap(buildUrlset(AB), {
    '/': home,
    '/en/latest/intro/': buildHtmlPage(),
    '/en/latest/sitemap.xml': buildUrlset(at('/en/latest/x')),
  });
  expect((await mapWeb(routes)).urls).toEqual(at('/en/latest/x', '/a', '/b'));
});

test.each([
  ['declares', { 'http://de.site.test/robots.txt': buildRobotsTxt('/m.xml') }, '/m.xml'],
  ['has', {}, '/sitemap.xml'],
])('reads the sitemap that the landing subdomain %s', async (_name, robots, path) => {
  const result = await mapWeb({
    [`${SITE}/`]: redirect('http://de.site.test/', 302),
    'http://de.site.test/': buildHtmlPage(),
    ...robots,
    [`http://de.site.test${path}`]: buildUrlset(['http://de.site.test/a']),
  });
  expect(result).toMatchObject({ urls: ['http://de.site.test/a'], complete: true });
});

test.each([
  [
    'WordPress',
    buildHtmlPage('', '<meta name="generator" content="WordPress 6.1">'),
    '/?sitemap=index',
  ],
  [
    'a link',
    buildHtmlPage(anchors('/seo/site_map.xml', 'http://other.test/sitemap.xml')),
    '/seo/site_map.xml',
  ],
])('finds the sitemap that %s points to', async (_name, home, path) => {
  const result = await mapWeb({ '/': home, [path]: buildUrlset(AB) });
  expect(result).toMatchObject({ urls: AB, complete: true, sitemaps: at(path) });
  expect(result.requested.join()).not.toContain('other.test');
});

test.each([
  'http://localhost:1313',
  'http://192.168.1.20',
  'http://[::1]:8080',
  'https://www.example.org',
  'https://yourdomain.com',
  'http://web:3000',
  'http://site.local',
  'http://site.test:8080',
])('entries on %s are listed on the site, with a warning', async (origin) => {
  const result = await mapWeb(withSitemap(buildUrlset([`${origin}/a`, `${origin}/b`])));
  expect(result).toMatchObject({ urls: AB, codes: ['host_replaced'], complete: true });
});

test('replaces a placeholder host with and without www, also after an empty entry', async () => {
  const entries = ['', 'https://example.com/a', 'https://www.example.com/b'];
  expect((await mapWeb(withSitemap(buildUrlset(entries)))).urls).toEqual(AB);
});

test('a feed that the page names on a development host is read on the site', async () => {
  const result = await mapWeb({
    [`${SITE}/`]: buildHtmlPage(
      '',
      '<link type="application/rss+xml" href="http://app.internal/f">',
    ),
    [`${SITE}/f`]: '<rss><item><link>http://app.internal/a</link></item></rss>',
  });
  expect(result.urls).toEqual(at('/a'));
  expect(result.requested.join()).not.toContain('internal');
});

test('reads a linked script as a sitemap only if the anchor text contains "XML"', async () => {
  const mapWith = (text) =>
    mapWeb({ '/': buildHtmlPage(`<a href="/map.php">${text}</a>`), '/map.php': buildUrlset(AB) });
  expect((await mapWith('XML Sitemap')).urls).toEqual(expect.arrayContaining(AB));
  expect((await mapWith('Sitemap')).requested).not.toContain(`${SITE}/map.php`);
});

test('reports a single entry on a development host as off-site', async () => {
  const result = await mapWeb(withSitemap(buildUrlset([...AB, 'http://localhost/c'])));
  expect(result).toMatchObject({ urls: AB, codes: ['entries_off_site'] });
});

test("accepts entries without a scheme, or with the other scheme's default port", async () => {
  const entries = ['site.test/a', 'www.site.test/b', 'https://site.test:80/c', 'other.test/d'];
  expect(await mapWeb(withSitemap(buildUrlset(entries)))).toMatchObject({
    urls: [`${SITE}/a`, 'http://www.site.test/b', 'https://site.test/c'],
    codes: ['entries_invalid'],
  });
});

test('hostAliases moves sitemaps, entries and links to the seed, and a warning suggests it', async () => {
  const routes = {
    [`${SITE}/`]: buildHtmlPage(anchors('https://www.live.test/c')),
    [`${SITE}/robots.txt`]: buildRobotsTxt('https://live.test/m.xml'),
    [`${SITE}/m.xml`]: buildUrlset(['https://live.test/a', 'https://live.test/b']),
  };
  const aliased = await mapWeb(routes, { hostAliases: ['https://live.test/'] });
  expect(aliased).toMatchObject({ urls: at('/a', '/b', '/c'), warnings: [] });
  expect(aliased.requested.join()).not.toContain('live.test');
  const plain = await mapWeb(withSitemap(routes[`${SITE}/m.xml`]));
  expect(plain.warnings.join()).toContain('hostAliases');
});

test.each([
  ['on the site itself', 'http://cdn.test/maps/1.xml', '/maps/1.xml'],
  ['beside its index', `${SITE}/1.xml`, '/docs/1.xml'],
  ['off a development host', 'http://app.internal/1.xml', '/1.xml'],
])('a missing child is found %s', async (_name, declared, path) => {
  const result = await mapWeb({
    '/': buildHtmlPage(),
    '/robots.txt': buildRobotsTxt('/docs/index.xml'),
    '/docs/index.xml': buildSitemapIndex([declared]),
    [SITE + path]: buildUrlset(AB),
  });
  expect(result).toMatchObject({ urls: AB, complete: true, codes: ['sitemap_relocated'] });
  expect(result.requested.join()).not.toContain('internal');
});

test('does not relocate a missing child to a sitemap that was already read', async () => {
  const routes = {
    '/': buildHtmlPage(),
    [`${SITE}/sitemap.xml`]: buildSitemapIndex([
      '/1.xml',
      'http://cdn.test/1.xml',
      'http://cdn.test/sitemap.xml',
    ]),
    [`${SITE}/1.xml`]: buildUrlset(AB),
  };
  expect(await mapWeb(routes)).toMatchObject({
    urls: AB,
    complete: false,
    codes: ['sitemap_not_found', 'sitemap_not_found'],
  });
});

const buildMovedSite = (target) => ({
  'http://old.test/': redirect(target('/')),
  'http://old.test/robots.txt': redirect(target('/robots.txt')),
  ...withSitemap(
    buildUrlset(at('/pricing', '/docs/a')),
    linked({ '/docs/': ['/docs/b', '/about'] }),
  ),
});

test('maps only the target directory of a site that has moved to another host', async () => {
  const result = await mapWeb(
    buildMovedSite((path) => `${SITE}/docs${path}`),
    { seed: 'http://old.test' },
  );
  expect(result).toMatchObject({
    url: `${SITE}/docs/`,
    urls: at('/docs/a', '/docs/b'),
    codes: ['site_moved'],
  });
});

test('a site whose every path leads to a sign-in page has not moved', async () => {
  const result = await mapWeb(
    buildMovedSite(() => `${SITE}/auth/login`),
    { seed: 'http://old.test' },
  );
  expect(result).toMatchObject({ url: 'http://old.test/', urls: [] });
  expect(result.codes).toContain('page_redirected_off_site');
});
