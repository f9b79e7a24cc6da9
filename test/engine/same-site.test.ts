import { expect, test } from 'vitest';
import { buildHtmlPage, buildRobotsTxt, buildUrlset } from '../support/site.ts';
import { AB, SITE, at, mapWeb, redirect, withSitemap } from './web.ts';

test('matches subdomains on a label boundary, and counts the excluded entries', async () => {
  const others = [
    'http://notsite.test/x',
    'http://site.test.evil.test/x',
    'http://site.test:8080/x',
  ];
  const routes = withSitemap(
    buildUrlset([...AB, 'http://blog.site.test/c', ...others, 'http://me:secret@site.test/d']),
  );
  const result = await mapWeb(routes, { seed: 'http://www.site.test' });
  expect(result.urls).toEqual([...AB, 'http://blog.site.test/c']);
  expect(result.diagnostics).toMatchObject([
    { code: 'entries_invalid', count: 1 },
    { code: 'entries_off_site', count: 3 },
    { code: 'subdomains_seen', message: expect.stringContaining('blog.site.test') },
  ]);
  expect(result.warnings.join()).not.toContain('secret');
  expect((await mapWeb(routes, { includeSubdomains: false })).urls).toEqual(AB);
});

test('lists a page once, under its first URL variant', async () => {
  const first = at('/a/', '/%c3%a9', '/A', '/#/route', '/#!route');
  const variants = [
    'https://WWW.site.test:443/a',
    'http://site.test./a',
    ...at('/é', '/a#top', '/x/../a/?utm_source=x', '/a/', '/#/route/'),
  ];
  const result = await mapWeb(withSitemap(buildUrlset([...first, ...variants])));
  expect(result).toMatchObject({
    urls: first,
    warnings: [],
    diagnostics: [{ code: 'spellings_merged', count: 6 }],
  });
});

test('treats the Unicode and Punycode forms of a host as one site', async () => {
  const routes = {
    '/': buildHtmlPage(),
    '/sitemap.xml': buildUrlset(['http://bücher.test/a', 'http://xn--bcher-kva.test/a']),
  };
  const result = await mapWeb(routes, { seed: 'http://BÜCHER.test.', search: 'bücher' });
  expect(result.urls).toEqual(['http://xn--bcher-kva.test/a']);
});

test.each(
  Object.entries({
    'robots.txt redirects there': {
      'http://old.test/robots.txt': redirect(`${SITE}/robots.txt`, 302),
    },
    'the seed redirects permanently to its root': {
      'http://old.test/': redirect(`${SITE}/`, 308),
      'http://old.test/robots.txt': { status: 404 },
      'http://old.test/sitemap.xml': buildUrlset(['http://old.test/stale']),
    },
  }),
)('maps the new host when %s', async (_name, old) => {
  const result = await mapWeb(withSitemap(buildUrlset(AB), old), { seed: 'http://old.test' });
  expect(result).toMatchObject({
    url: `${SITE}/`,
    urls: AB,
    codes: ['site_moved'],
    truncated: false,
  });
});

test.each([
  redirect('http://other.test/', 302),
  redirect('http://other.test/shops/1?token=secret'),
])('any other redirect off the site keeps the scope', async (route) => {
  const page = buildHtmlPage(`<a href="/help">Help</a><a href="${SITE}/back">Back</a>`);
  const result = await mapWeb(
    withSitemap(buildUrlset(AB), {
      [`${SITE}/`]: route,
      '/': page,
      '/shops/1?token=secret': page,
    }),
  );
  expect(result).toMatchObject({ url: `${SITE}/`, urls: AB, codes: ['page_redirected_off_site'] });
  expect(result.warnings.join()).not.toContain('secret');
});

test('terminates if two hosts redirect to each other', async () => {
  const routes = withSitemap(buildUrlset(AB), {
    'http://old.test/robots.txt': redirect(`${SITE}/robots.txt`),
    [`${SITE}/`]: redirect('http://old.test/'),
  });
  expect((await mapWeb(routes, { seed: 'http://old.test' })).urls).toEqual(AB);
});

test('finds the sitemaps of www when the bare host forwards only its home page', async () => {
  const result = await mapWeb({
    [`${SITE}/`]: redirect('http://www.site.test/'),
    'http://www.site.test/': buildHtmlPage(),
    'http://www.site.test/robots.txt': buildRobotsTxt('/m.xml'),
    'http://www.site.test/m.xml': buildUrlset(AB),
  });
  expect(result).toMatchObject({ url: 'http://www.site.test/', urls: AB, warnings: [] });
});
