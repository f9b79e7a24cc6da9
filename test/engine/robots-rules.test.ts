import { expect, test } from 'vitest';
import { buildHtmlPage, buildUrlset } from '../support/site.ts';
import { AB, SITE, at, mapWeb, redirect, reset, withChildren, withSitemap } from './web.ts';

const respectRobotsTxt = true;
const withRules = (text) => ({ '/robots.txt': `${text}\nSitemap: ${SITE}/sitemap.xml` });

test('omits disallowed URLs, by the longest matching rule', async () => {
  const routes = withSitemap(
    buildUrlset([
      ...at('/a', '/private/x', '/private/open', '/f.pdf', '/f.pdf2', '/~me', '/é'),
      'https://www.site.test/private/y',
    ]),
    withRules(
      '\uFEFFUser-agent: *\nDisallow: /private\nAllow: /private/open\nDisallow: /*.pdf$\nDisallow: /%7Eme\nDisallow: /é',
    ),
  );
  const result = await mapWeb(routes, { respectRobotsTxt });
  expect(result).toMatchObject({
    urls: at('/a', '/private/open', '/f.pdf2'),
    diagnostics: [{ code: 'robots_disallowed', count: 5 }],
  });
  expect((await mapWeb(routes)).total).toBe(8);
});

test("applies the rules to an entry's URL before its query is removed", async () => {
  const routes = withSitemap(
    buildUrlset(at('/a', '/search?q=1')),
    withRules('User-agent: *\nDisallow: /*?q='),
  );
  expect((await mapWeb(routes, { respectRobotsTxt })).urls).toEqual(at('/a'));
});

test('uses the group for the product token of userAgent', async () => {
  const routes = withSitemap(
    buildUrlset(AB),
    withRules(
      'User-agent: MapMill\nDisallow: /a\n\nUser-agent: tester\nDisallow: /b\n\nUser-agent: *\nDisallow: /',
    ),
  );
  expect((await mapWeb(routes, { respectRobotsTxt })).urls).toEqual(at('/b'));
  expect((await mapWeb(routes, { respectRobotsTxt, userAgent: 'Tester/2 (x)' })).urls).toEqual(
    at('/a'),
  );
});

test('fetches nothing that is disallowed, even through a redirect', async () => {
  const routes = withChildren(
    [buildUrlset(at('/c')), redirect('/0.xml'), buildUrlset(AB)],
    withRules('User-agent: *\nDisallow: /0.xml\nDisallow: /$'),
  );
  const result = await mapWeb(routes, { respectRobotsTxt });
  expect(result.urls).toEqual(AB);
  expect(result.requested.toSorted()).toEqual(
    at('/1.xml', '/2.xml', '/robots.txt', '/sitemap.xml'),
  );
});

test("a subdomain's pages follow its own robots.txt", async () => {
  const routes = withSitemap(buildUrlset(['http://blog.site.test/a', 'http://blog.site.test/b']), {
    ...withRules('User-agent: *\nDisallow: /a'),
    'http://blog.site.test/robots.txt': 'User-agent: *\nDisallow: /b',
  });
  expect((await mapWeb(routes, { respectRobotsTxt })).urls).toEqual(['http://blog.site.test/a']);
});

test.each([403, 404])('a robots.txt of status %i allows everything', async (status) => {
  const routes = withSitemap(buildUrlset(AB), {
    '/robots.txt': { status, body: 'User-agent: *\nDisallow: /' },
  });
  expect(await mapWeb(routes, { respectRobotsTxt })).toMatchObject({
    urls: AB,
    truncated: status === 403,
  });
});

test.each([{ status: 501 }, reset])(
  'a robots.txt that is unreachable allows nothing',
  async (route) => {
    const routes = withSitemap(buildUrlset(AB), {
      '/robots.txt': route,
      '/': buildHtmlPage('<a href="/c">C</a>'),
    });
    const result = await mapWeb(routes, { respectRobotsTxt });
    expect(result).toMatchObject({ urls: [], reason: 'robots_disallowed', truncated_by: 'error' });
    expect(new Set(result.requested)).toEqual(new Set(at('/robots.txt')));
  },
);

test('waits for Crawl-delay between requests', async () => {
  const startedMs = performance.now();
  const result = await mapWeb(
    withChildren([buildUrlset(AB), buildUrlset(AB)], withRules('User-agent: *\nCrawl-delay: 0.2')),
    { respectRobotsTxt },
  );
  expect(result).toMatchObject({ urls: AB, codes: ['crawl_delay'] });
  expect(performance.now() - startedMs).toBeGreaterThanOrEqual((result.requested.length - 1) * 200);
});

test('a Crawl-delay of more than a minute ends the map with a warning', async () => {
  const result = await mapWeb(
    withSitemap(buildUrlset(AB), withRules('User-agent: *\nCrawl-delay: 86400')),
    {
      respectRobotsTxt,
    },
  );
  expect(result).toMatchObject({ urls: [], truncated_by: 'error', requested: at('/robots.txt') });
  expect(result.warnings[0]).toContain('60 s between requests');
});
