import { AUDIT_OPTIONS, auditMap, generateSitemapXml } from '@mapmill/results';
import { expect, test } from 'vitest';
import {
  anchors,
  at,
  linked,
  mapWeb,
  redirect,
  SITE,
  startWeb,
  withSitemap,
} from '../engine/web.ts';
import { buildHtmlPage, buildUrlset } from '../support/site.ts';

const NOT_FOUND_PAGE = {
  headers: { 'content-type': 'text/html' },
  body: '<title>Page not found</title><h1>Page not found</h1><a href="/">Home</a>',
};

const toPath = (url) => url.replace(SITE, '');
const buildPaths = (count) => Array.from({ length: count }, (_, index) => `/page/${index}`);
const withEntries = (paths, routes) => withSitemap(buildUrlset(at(...paths)), routes);
const buildAlternates = (urlsByCode: Record<string, string>, element = 'link') =>
  Object.entries(urlsByCode)
    .map(([code, path]) => `<${element} rel="alternate" hreflang="${code}" href="${SITE}${path}"/>`)
    .join('');

/** Adds `found`, the paths of each kind, and `withheldKinds` to the audit of `map`. */
async function summarizeAudit(map) {
  const result = await auditMap({ ...map, batches: [map.links] });
  const found = result.findings.map(({ kind, urls }) => [kind, urls.map(({ url }) => toPath(url))]);
  const withheldKinds = result.withheld.map(({ kind }) => kind);
  return { ...result, found: Object.fromEntries(found), withheldKinds };
}

const audit = async (routes, options = {}) =>
  summarizeAudit(await mapWeb(routes, { ...AUDIT_OPTIONS, ...options }));

test('an audit truncated by maxPages reports broken links, and does not blame the sitemaps', async () => {
  const paths = buildPaths(200);
  const pages = linked(Object.fromEntries(paths.map((path) => [path, [`${path}/broken`]])));
  const map = await mapWeb(withEntries(paths, pages), { ...AUDIT_OPTIONS, maxPages: 40 });
  const result = await summarizeAudit(map);
  expect(result).toMatchObject({
    truncated: true,
    truncated_by: 'pages',
    withheldKinds: ['orphan'],
  });
  expect(result.warning).toMatch(/^The audit is truncated.*maxPages/);
  const requestedPaths = map.requests.map(({ url }) => toPath(url));
  const brokenPaths = requestedPaths.filter((path) => path.endsWith('/broken'));
  expect(brokenPaths).toContain('/page/0/broken');
  expect(result.found.broken_link.toSorted()).toEqual(brokenPaths.toSorted());
});

test('stop() is not reported as a timeout or as a gap in the sitemaps', async () => {
  const routes = withEntries(['/', '/slow'], { '/slow': () => stream.stop() });
  const stream = (await startWeb(routes)).client.links(SITE, AUDIT_OPTIONS);
  const links = await Array.fromAsync(stream);
  const result = await summarizeAudit({ ...stream.summary, links });
  expect(result).toMatchObject({ truncated_by: 'stopped', withheldKinds: ['orphan'] });
  expect(JSON.stringify(result)).not.toMatch(/timeout|lacks part/);
});

test('the audit of a faultless site without a sitemap is complete', async () => {
  const { found, complete } = await audit(linked({ '/': ['/a'], '/a': ['/'] }));
  expect([found, complete]).toEqual([{ no_sitemap: ['/'] }, true]);
});

test('"Disallow: /" truncates the audit, and is not reported as no_sitemap', async () => {
  const result = await audit({
    ...linked({ '/': [] }),
    '/robots.txt': 'User-agent: *\nDisallow: /',
    '/sitemap.xml': buildUrlset(at('/')),
  });
  expect([result.found, result.truncated_by]).toEqual([{}, 'robots']);
  expect(result.withheldKinds).toContain('no_sitemap');
});

test("indexability follows Googlebot's group, and fetching follows mapmill's", async () => {
  const result = await audit(
    withEntries(['/', '/no-google', '/only-google'], {
      ...linked({
        '/': ['/no-google', '/no-google-unlisted'],
        '/no-google': [],
        '/no-google-unlisted': [],
      }),
      '/robots.txt':
        'User-agent: *\nDisallow: /only\n\nUser-agent: Googlebot\nDisallow: /no-google',
    }),
  );
  expect(result.found).toEqual({ disallowed_entry: ['/no-google'] });
  expect(result).toMatchObject({ complete: false, unread: [{ url: `${SITE}/only-google` }] });
});

test('a sitemap that robots.txt disallows only for mapmill is not unreadable', async () => {
  const robots = `Sitemap: ${SITE}/sitemap.xml\nUser-agent: mapmill\nDisallow: /sitemap.xml`;
  const { found, complete } = await audit(withEntries(['/'], { '/robots.txt': robots }));
  expect([found, complete]).toEqual([{}, false]);
});

test('blocked pages are unchecked, and many of them withhold orphans', async () => {
  const paths = buildPaths(12);
  const blocked = Object.fromEntries(paths.map((path) => [path, { status: 403 }]));
  const result = await audit(
    withEntries(['/', ...paths], { ...blocked, ...linked({ '/': paths }) }),
  );
  expect(result.found).toEqual({});
  expect(result).toMatchObject({ checked: 1, unread_count: 12, withheldKinds: ['orphan'] });
});

test('one page with status 500 does not withhold orphans', async () => {
  const routes = { ...linked({ '/': ['/error'], '/orphan': [] }), '/error': { status: 500 } };
  const result = await audit(withEntries(['/', '/orphan'], routes));
  expect(result.found).toEqual({ broken_link: ['/error'], orphan: ['/orphan'] });
  expect(result.unread).toEqual([{ url: `${SITE}/error`, detail: 'HTTP 500' }]);
  expect(result).toMatchObject({ complete: false, truncated: false });
});

test('redirects to a 404, loops and soft 404s are dead, and not missing from the sitemap', async () => {
  const dead = ['/to-404', '/loop', '/soft'];
  const routes = {
    ...linked({ '/': dead }),
    '/to-404': redirect('/gone'),
    '/loop': redirect('/loop-2'),
    '/loop-2': redirect('/loop'),
    '/soft': NOT_FOUND_PAGE,
  };
  const expected = { broken_link: ['/to-404', '/loop'], soft_404: ['/soft'] };
  expect((await audit(withEntries(['/'], routes))).found).toEqual(expected);
  expect((await audit(withEntries(['/', ...dead], routes))).found).toEqual({
    ...expected,
    dead_entry: ['/to-404', '/loop'],
  });
});

test('hreflang in pages: a dead target, a missing return link and invalid codes', async () => {
  const buildPage = (urlsByCode) => buildHtmlPage('', buildAlternates(urlsByCode));
  const cluster = { en: '/en', 'de-CH': '/de', 'zh-Hant-TW': '/zh', 'x-default': '/' };
  const { findings } = await audit({
    '/': buildHtmlPage(anchors('/en')),
    '/en': buildPage({ ...cluster, fr: '/fr', es: '/es', 'en-UK': '/en', jp: '/de', en_US: '/zh' }),
    '/de': buildPage(cluster),
    '/zh': buildPage({ ...cluster, en: '/old-en' }),
    '/old-en': redirect('/en'),
    '/fr': buildHtmlPage(),
  });
  const errors = findings
    .find(({ kind }) => kind === 'hreflang_error')
    .urls.map(({ url, reason, inlinks }) => [toPath(url), reason, inlinks]);
  const declaredAs = (text) => [{ url: `${SITE}/en`, text }];
  expect(errors).toEqual([
    ['/de', 'invalid_code', declaredAs('jp')],
    ['/en', 'invalid_code', declaredAs('en-UK')],
    ['/es', 'dead_target', declaredAs('es')],
    ['/fr', 'missing_return_link', declaredAs('fr')],
    ['/zh', 'invalid_code', declaredAs('en_US')],
  ]);
});

test('hreflang in a sitemap is checked, and an alternate is not an entry', async () => {
  const pair = { en: '/en', de: '/de' };
  const entries = Object.entries({
    '/': { english: '/' },
    '/en': { ...pair, fr: '/fr', es: '/es' },
    '/de': pair,
  })
    .map(
      ([path, links]) =>
        `<url><loc>${SITE}${path}</loc>${buildAlternates(links, 'xhtml:link')}</url>`,
    )
    .join('');
  const sitemap = buildUrlset([]).replace('</urlset>', `${entries}</urlset>`);
  const pages = linked({ '/': ['/en', '/de'], '/en': [], '/de': [], '/fr': [] });
  const { found, in_sitemaps } = await audit(withSitemap(sitemap, pages));
  expect(found).toEqual({
    missing_from_sitemap: ['/fr'],
    hreflang_error: ['/es', '/fr', '/sitemap.xml'],
  });
  expect(in_sitemaps).toBe(3);
});

test('a generated sitemap keeps a blocked page, and omits a redirect to a noindex variant', async () => {
  const routes = withEntries(['/docs', '/hidden', '/blocked'], {
    '/docs': redirect('/docs/'),
    '/docs/': buildHtmlPage(),
    '/hidden': redirect('/hidden/'),
    '/hidden/': buildHtmlPage('', '<meta name="robots" content="noindex">'),
    '/blocked': { status: 403 },
  });
  const { links } = await mapWeb(routes, { checkPages: true, sitemapMode: 'only' });
  const xml = (await Array.fromAsync(generateSitemapXml([links]))).join('');
  expect(xml.match(/(?<=<loc>)[^<]+/g)).toEqual(at('/docs/', '/blocked'));
});

test('CrawlerClient.audit reports only the inlinks that its baseline lacks', async () => {
  const { client, server } = await startWeb(linked({ '/': ['/a', '/gone'], '/a': [] }));
  const baseline = await client.audit(SITE);
  expect(baseline.findings[0]).toMatchObject({ kind: 'broken_link', count: 1 });
  Object.assign(server.routes, linked({ '/a': ['/gone'] }));
  expect((await client.audit(SITE, { baseline })).findings).toMatchObject([
    { urls: [{ inlinks: [{ url: `${SITE}/a`, text: 'Link' }] }] },
  ]);
});
