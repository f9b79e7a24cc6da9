import { expect, test } from 'vitest';
import { buildHtmlPage, buildRobotsTxt, buildSitemapIndex, buildUrlset } from '../support/site.ts';
import { buildPage, buildPages, createList, crawlWeb } from './pages.ts';
import {
  AB,
  SITE,
  anchors,
  at,
  mapWeb,
  redirect,
  reset,
  stall,
  startTimedMap,
  withSitemap,
} from './web.ts';

const createPosts = (count, prefix = '/post') => createList(count, (index) => `${prefix}-${index}`);

/** A site whose sitemap lists `declaredPaths`, and whose home page links to `linkedPaths`. */
const buildSite = (declaredPaths, linkedPaths, routes) =>
  withSitemap(buildUrlset(at(...declaredPaths)), {
    [`${SITE}/`]: buildPage('Home', linkedPaths),
    ...routes,
  });

test.each([
  [2, 0, true],
  [3, 9, true],
  [3, 8, false],
  [30, 5, false],
])(
  'with %i links missing from the sitemap and %i present, complete is %s',
  async (missingCount, presentCount, complete) => {
    const missing = createPosts(missingCount, '/new');
    const result = await mapWeb(
      buildSite(createPosts(20), [...createPosts(presentCount), ...missing]),
    );
    const diagnostic = {
      code: 'sitemap_incomplete',
      count: missingCount,
      examples: expect.arrayContaining(at(missing[0])),
    };
    expect(result).toMatchObject({
      total: 21 + missingCount,
      complete,
      truncated: false,
      diagnostics: complete ? [] : [diagnostic],
    });
    expect(result.requested.toSorted()).toEqual(at('/', '/robots.txt', '/sitemap.xml'));
  },
);

test.each(
  Object.entries({
    pagination: ['/page/2/', '/page/3/', '/?paged=4', '/a?page=2', '/blog/page2.html'],
    taxonomies: ['/tag/a', '/tags/b/', '/category/c', '/author/d', '/2026/05/'],
    'search pages': ['/search', '/search/advanced', '/?s=lamp', '/find.php?q=lamp'],
    'account pages': ['/login', '/register', '/my-account/', '/cart', '/checkout', '/signup'],
    files: ['/a.pdf', '/b.zip', '/c.docx', '/d.png', '/feed.xml'],
    'URL variants': [
      '/a/',
      '/a/index.html',
      '/b?utm_source=x',
      '/b#top',
      'https://www.site.test/b',
      '/a?sort=new',
    ],
    'pages of other hosts': ['http://other.test/1', 'http://other.test/2', 'http://other.test/3'],
  }),
)('a sitemap that omits %s is complete', async (_name, links) => {
  // Two other missing pages are one short of the threshold.
  expect(await mapWeb(buildSite(['/a', '/b'], [...links, '/x', '/y']))).toMatchObject({
    complete: true,
    warnings: [],
  });
});

test.each([
  { includePaths: ['^/post-1$'] },
  { excludePaths: ['-[2-9]'] },
  { search: 'post-1' },
  { modifiedSince: '2026-06-01' },
  { language: 'en' },
])('%o does not change whether the sitemap is complete', async (options) => {
  const posts = createPosts(8);
  const sitemap = buildUrlset(at(...posts).map((loc) => ({ loc, lastmod: '2026-01-01' })));
  const mapWith = (links) =>
    mapWeb(withSitemap(sitemap, { '/': buildPage('Home', links) }), options);
  expect((await mapWith(posts)).complete).toBe(true);
  expect((await mapWith([...posts, ...createPosts(4, '/new')])).complete).toBe(false);
});

test('followLinks "auto" completes a stale sitemap, without a warning', async () => {
  const pages = buildPages({
    '/a': [],
    '/new-0': ['/deep'],
    '/new-1': [],
    '/new-2': [],
    '/deep': [],
  });
  const result = await mapWeb(buildSite(['/a'], createPosts(3, '/new'), pages), {
    followLinks: 'auto',
  });
  expect(result).toMatchObject({ total: 6, coverage: 'links', complete: true, warnings: [] });
});

test.each(
  Object.entries({
    'only a feed': {
      '/robots.txt': buildRobotsTxt('/f'),
      '/f': `<rss><item><link>${AB[0]}</link></item></rss>`,
    },
    'an index with a missing child': withSitemap(buildSitemapIndex(at('/1.xml', '/2.xml')), {
      '/1.xml': buildUrlset(at('/a')),
    }),
    'a truncated sitemap': withSitemap(buildUrlset(at('/a', '/b')).replace(/\/b<.*/s, '')),
  }),
)('followLinks "auto" follows links if the site has %s', async (_name, routes) => {
  const pages = buildPages({ '/': ['/a'], '/a': ['/b'], '/b': [] });
  expect((await crawlWeb({ ...routes, ...pages }, { followLinks: 'auto' })).paths).toEqual([
    '/',
    '/a',
    '/b',
  ]);
});

test('lists hreflang alternates of the sitemap and the seed page, with lang', async () => {
  const buildAlternates = (tag, hrefsByLang) =>
    Object.entries(hrefsByLang)
      .map(([lang, href]) => `<${tag} rel="alternate" hreflang="${lang}" href="${String(href)}"/>`)
      .join('');
  const inSitemap = {
    en: AB[0],
    de: `${SITE}/de/a`,
    es: `${SITE}/es/a`,
    it: 'http://other.test/a',
    pt: `${SITE}/a.png`,
  };
  const routes = withSitemap(
    `<urlset xmlns:xhtml="http://www.w3.org/1999/xhtml"><url><loc>${AB[0]}</loc>${buildAlternates('xhtml:link', inSitemap)}</url><url><loc>${SITE}/es/a</loc><lastmod>2026-01-01</lastmod></url></urlset>`,
    {
      '/': buildHtmlPage(
        '',
        buildAlternates('link', { 'fr-CA': '/fr/', nl: 'http://other.test/', da: '/logout' }),
      ),
    },
  );
  const result = await mapWeb(routes);
  expect(result.links.map(({ url, lang, lastmod }) => [url, lang, lastmod])).toEqual([
    [AB[0], 'en', undefined],
    [`${SITE}/es/a`, undefined, '2026-01-01'],
    [`${SITE}/de/a`, 'de', undefined],
    [`${SITE}/fr/`, 'fr-CA', undefined],
  ]);
  expect(result).toMatchObject({ complete: true, warnings: [] });
  expect((await mapWeb(routes, { excludePaths: ['^/(de|fr)/'] })).urls).toEqual(at('/a', '/es/a'));
});

test.each([
  '<link rel="next" href="/b">',
  '<link rel="PREV" href="b">',
  '<link rel="alternate" hreflang="de" href="/b">',
  `<button onclick="location.href='/b'">Open</button>`,
  `<tr onclick='window.location = "/b"; return false'>`,
  '<div onclick="document.location.href=&quot;/b&quot;">',
])('a crawl follows %s', async (markup) => {
  const routes = {
    ...buildPages({ '/': ['/a'], '/b': ['/c'], '/c': [] }),
    '/a': buildHtmlPage(markup),
  };
  expect((await crawlWeb(routes)).paths).toEqual(['/', '/a', '/b', '/c']);
});

test('a crawl does not follow an onclick URL that is computed', async () => {
  const result = await crawlWeb({
    '/': buildHtmlPage(`<p onclick="location.href='/item/' + id">`),
  });
  expect(result.requested.join()).not.toContain('/item');
});

test("a sitemap entry takes the seed page's anchor text as its title", async () => {
  const home = buildHtmlPage(
    '<a href="/a/"><img alt=""></a><a href="/a?utm_source=x">Plans &amp; prices</a>',
  );
  expect((await mapWeb(withSitemap(buildUrlset(AB), { '/': home }))).links).toEqual([
    { url: AB[0], source: 'sitemap', title: 'Plans & prices' },
    { url: AB[1], source: 'sitemap' },
  ]);
});

const getOrigin = (name) => `http://${name}.site.test`;
const buildSubdomain = (name, sitemapPath = '/sitemap.xml') => ({
  [getOrigin(name) + sitemapPath]: buildUrlset([`${getOrigin(name)}/`, `${getOrigin(name)}/post`]),
});

/** A site with a complete sitemap, whose home page links to the subdomains in `names`. */
const buildCompany = (names, routes) => ({
  [`${SITE}/`]: buildHtmlPage(anchors(...names.map((name) => `${getOrigin(name)}/`), '/a')),
  [`${SITE}/robots.txt`]: buildRobotsTxt('/sitemap.xml'),
  [`${SITE}/sitemap.xml`]: buildUrlset(AB),
  ...routes,
});

test("reads the declared or probed sitemaps of linked subdomains after the seed host's", async () => {
  const routes = buildCompany(['docs', 'blog'], {
    ...buildSubdomain('blog', '/wp-sitemap.xml'),
    ...buildSubdomain('docs', '/all.xml'),
    'http://docs.site.test/robots.txt': buildRobotsTxt('/all.xml'),
  });
  const urls = ['docs', 'blog'].flatMap((name) => [
    `${getOrigin(name)}/`,
    `${getOrigin(name)}/post`,
  ]);
  expect(await mapWeb(routes)).toMatchObject({
    urls: [...AB, ...urls],
    complete: true,
    diagnostics: [],
  });
  const withoutSubdomains = await mapWeb(routes, { includeSubdomains: false });
  expect(withoutSubdomains).toMatchObject({ urls: AB, complete: true });
  expect(withoutSubdomains.requested).toHaveLength(3);
});

test.each([
  ['subdomains_without_sitemap', {}],
  [
    'subdomains_without_sitemap',
    { 'http://app.site.test/robots.txt': buildRobotsTxt('/missing.xml') },
  ],
  [
    'subdomains_without_sitemap',
    { 'http://app.site.test/sitemap.xml': redirect(`${SITE}/sitemap.xml`) },
  ],
  ['subdomains_unreachable', { 'http://app.site.test/robots.txt': reset }],
  ['subdomains_unreachable', { 'http://app.site.test/sitemap.xml': { status: 501 } }],
])('reports %s with hosts, and no warning (%#)', async (code, routes) => {
  expect(await mapWeb(buildCompany(['app'], routes))).toMatchObject({
    urls: [...AB, 'http://app.site.test/'],
    complete: true,
    warnings: [],
    diagnostics: [{ code, hosts: ['app.site.test'] }],
  });
});

test.each(['/robots.txt', '/sitemap.xml'])(
  'a subdomain whose %s never responds does not truncate the map',
  async (path) => {
    const routes = buildCompany(['app'], { [getOrigin('app') + path]: stall });
    const map = await startTimedMap(routes, { timeout: 60_000, requestTimeout: 30_000 });
    const requestCount = path === '/robots.txt' ? 4 : 10;
    await expect.poll(() => map.server.requests.length).toBe(requestCount);
    await map.waitForTimer(30_000);
    expect(await map.runToEnd()).toMatchObject({
      total: 3,
      complete: true,
      codes: ['subdomains_unreachable'],
    });
  },
);

test('reads 20 subdomains, and names the others in a diagnostic', async () => {
  const names = createList(22, (index) => `shop${index}`);
  const result = await mapWeb(
    buildCompany(names, Object.assign({}, ...names.map((name) => buildSubdomain(name)))),
  );
  expect(result.urls.filter((url) => url.endsWith('/post'))).toEqual(
    names.slice(0, 20).map((name) => `${getOrigin(name)}/post`),
  );
  expect(result.requested.join()).not.toMatch(/shop2[01]/);
  expect(result.diagnostics).toMatchObject([
    { code: 'subdomains_seen', message: expect.stringContaining('shop21') },
  ]);
});

test("a subdomain's sitemap does not make a site without a sitemap complete", async () => {
  const routes = {
    [`${SITE}/`]: buildPage('Home', ['http://blog.site.test/']),
    ...buildSubdomain('blog'),
  };
  expect(await mapWeb(routes)).toMatchObject({ total: 3, complete: false, coverage: 'page' });
});

test('a subdomain whose sitemap is truncated makes the map incomplete', async () => {
  const sitemap = buildUrlset(['http://blog.site.test/1', 'http://blog.site.test/2']).replace(
    /\/2<.*/s,
    '',
  );
  const routes = buildCompany(['blog'], { 'http://blog.site.test/sitemap.xml': sitemap });
  expect((await mapWeb(routes)).complete).toBe(false);
});

test.each([
  '<form method="post"><img src="/captcha.png"><input name="captcha"><button>Go</button></form>',
  '<form><div class="g-recaptcha" data-sitekey="k"></div></form>',
  '<iframe src="https://challenges.cloudflare.com/x"></iframe>',
])('a seed that redirects to a page with only %s is blocked', async (markup) => {
  const routes = { '/': redirect('/wait', 302), '/wait': `<html><title>Acme</title>${markup}` };
  expect(await mapWeb(routes)).toMatchObject({ reason: 'page_blocked', truncated: true });
});

test('a contact form with a CAPTCHA is not a bot check', async () => {
  const text = '<form><input name="email"><div class="g-recaptcha" data-sitekey="k"></div></form>';
  expect(await mapWeb({ '/': buildPage('Contact', ['/a'], { text }) })).toMatchObject({
    urls: at('/', '/a'),
    truncated: false,
  });
});

test('sends the credentials of a seed URL only to its host, and omits them from the result', async () => {
  const routes = buildCompany(['blog'], buildSubdomain('blog'));
  const { requests, ...result } = await mapWeb(routes, { seed: 'http://me:s%40cret@site.test/' });
  const sent = requests.map(({ url, headers }) => `${new URL(url).host} ${headers.authorization}`);
  expect(new Set(sent)).toEqual(
    new Set([`site.test Basic ${btoa('me:s@cret')}`, 'blog.site.test undefined']),
  );
  expect(JSON.stringify(result)).not.toContain('cret');
});
