import { expect, test } from 'vitest';
import { buildHtmlPage, buildRobotsTxt, buildUrlset } from '../support/site.ts';
import {
  AB,
  PROBE_URL,
  SITE,
  anchors,
  at,
  linked,
  mapWeb,
  redirect,
  reset,
  withSitemap,
} from './web.ts';

const checkPages = (routes, options) => mapWeb(routes, { checkPages: true, ...options });
const audit = (routes, options) => checkPages(routes, { followLinks: 'always', ...options });
const withListedPages = (pages) => withSitemap(buildUrlset(at(...Object.keys(pages))), pages);
const buildRedirectFields = (statusByPath, target) => ({
  status_code: Object.values(statusByPath)[0],
  redirects_to: target,
  redirect_chain: Object.entries(statusByPath).map(([path, status_code]) => ({
    url: SITE + path,
    status_code,
  })),
});

test('checkPages reports the status and metadata of each page from one request', async () => {
  const { links, requested, complete } = await checkPages(
    withListedPages({
      '/old': redirect('/older', 308),
      '/older': redirect('/a', 302),
      '/a': {
        headers: { 'content-type': 'text/HTML; charset=utf-8' },
        body: '<html lang="de"><title> A </title><meta name="description" content="B"><link rel="canonical" href="/a/"><p>Text',
      },
      '/copy': buildHtmlPage(
        '',
        '<link rel="canonical" href="/a"><meta name="robots" content="noindex">',
      ),
      '/file': {
        headers: { 'content-type': 'application/pdf', 'x-robots-tag': 'noindex' },
        body: '%PDF',
      },
      '/gone': { status: 410, body: '<title>Gone</title>' },
      '/away': redirect('http://other.test/'),
      '/loop': redirect('/loop'),
    }),
  );
  const fields = links.map(({ url: _url, source: _source, ...rest }) => rest);
  expect(fields).toEqual([
    { ...buildRedirectFields({ '/old': 308, '/older': 302 }, `${SITE}/a`), final_status_code: 200 },
    { ...buildRedirectFields({ '/older': 302 }, `${SITE}/a`), final_status_code: 200 },
    {
      status_code: 200,
      content_type: 'text/html',
      title: 'A',
      description: 'B',
      lang: 'de',
      canonical: `${SITE}/a/`,
      fingerprint: expect.any(String),
    },
    expect.objectContaining({ canonical: `${SITE}/a`, noindex: true }),
    {
      status_code: 200,
      content_type: 'application/pdf',
      noindex: true,
      fingerprint: expect.any(String),
    },
    { status_code: 410 },
    buildRedirectFields({ '/away': 301 }, 'http://other.test/'),
    { ...buildRedirectFields({ '/loop': 301 }, `${SITE}/loop`), final_status_code: 301 },
  ]);
  const uniqueRequests = requested.filter((url) => !url.endsWith('/loop'));
  expect([new Set(uniqueRequests).size, complete]).toEqual([uniqueRequests.length, true]);
});

test('a page that does not respond has an error and no status_code', async () => {
  const { links } = await checkPages(withListedPages({ '/a': reset }));
  expect(links).toEqual([{ url: AB[0], source: 'sitemap', error: 'the connection was reset' }]);
});

test('fetches only the pages that are listed', async () => {
  const routes = withListedPages(linked({ '/tea': ['/x'], '/tea/cups': [], '/coffee': [] }));
  const { links, requested } = await checkPages(routes, { search: 'tea', limit: 1 });
  expect(links).toMatchObject([{ url: `${SITE}/tea`, status_code: 200 }]);
  expect(requested.toSorted()).toEqual([
    `${SITE}/`,
    PROBE_URL,
    ...at('/robots.txt', '/sitemap.xml', '/tea'),
  ]);
});

test('lists the links beyond maxPages unchecked, and truncates the map', async () => {
  const result = await checkPages(withListedPages(linked({ '/a': [], '/b': [] })), { maxPages: 2 });
  expect(result.links.map((link) => link.status_code)).toEqual([200, undefined]);
  expect(result.truncated_by).toBe('pages');
});

test('applies robots.txt unless respectRobotsTxt is false', async () => {
  const routes = {
    ...withListedPages(linked({ '/a': [], '/b': [] })),
    '/robots.txt': 'User-agent: *\nDisallow: /b',
  };
  expect(await checkPages(routes)).toMatchObject({
    urls: at('/a'),
    evidence: { disallowed: at('/b') },
  });
  expect((await checkPages(routes, { respectRobotsTxt: false })).urls).toEqual(AB);
});

test('treats a canonical on a host in hostAliases as self-referencing', async () => {
  const routes = withListedPages({
    '/a': buildHtmlPage('', '<link rel="canonical" href="https://live.test/a">'),
  });
  expect((await checkPages(routes)).links[0].canonical).toBe('https://live.test/a');
  expect(
    (await checkPages(routes, { hostAliases: ['live.test'] })).links[0].canonical,
  ).toBeUndefined();
});

test('with followLinks, fetches each page once, lists dead and redirecting links, and gathers evidence', async () => {
  const routes = {
    ...linked({
      '/': ['/a?utm_source=home', '/dead', '/old'],
      '/a': ['/', '/gone'],
      '/orphan': ['/orphan', '/twin'],
      '/twin': ['/orphan'],
      '/new': ['/b'],
      '/b': [],
    }),
    '/old': redirect('/new'),
    '/robots.txt': buildRobotsTxt('/1.xml', '/2.xml'),
    '/1.xml': buildUrlset(at('/', '/a', '/orphan', '/twin', '/gone')),
    '/2.xml': buildUrlset([`${SITE}/a`, { loc: `${SITE}/b`, lastmod: 'soon' }]),
  };
  const { links, evidence, requested, complete } = await audit(routes);
  expect(
    links.slice(6).map(({ url, status_code, found_on }) => [url, status_code, found_on]),
  ).toEqual([
    [`${SITE}/dead`, 404, `${SITE}/`],
    [`${SITE}/old`, 301, `${SITE}/`],
    [`${SITE}/new`, 200, `${SITE}/`],
  ]);
  expect(evidence).toEqual({
    broken_links: [
      { url: `${SITE}/gone`, found_on: `${SITE}/a`, status_code: 404 },
      { url: `${SITE}/dead`, found_on: `${SITE}/`, status_code: 404 },
    ],
    inlinks: [
      ['/gone', '/a'],
      ['/dead', '/'],
      ['/old', '/'],
    ].map(([target, source]) => ({
      url: SITE + target,
      inlink_count: 1,
      inlinks: [{ url: SITE + source, text: 'Link' }],
    })),
    unlinked: at('/orphan', '/twin'),
    redirect_chains: [],
    hreflang_errors: [],
    hreflang_complete: true,
    unread_count: 0,
    unread: [],
    sitemaps_finished: true,
    alternates: [],
    other_disallowed: [],
    disallowed: [],
    repeated: [{ url: `${SITE}/a`, sitemaps: at('/1.xml', '/2.xml') }],
    breaches: [
      { sitemap: `${SITE}/2.xml`, kind: 'bad_lastmod', count: 1, examples: [expect.any(String)] },
    ],
  });
  expect([new Set(requested).size, complete]).toEqual([requested.length, true]);
});

test('in a crawl, a search finds a page by its title and description', async () => {
  const routes = {
    ...withListedPages({
      '/a': buildHtmlPage('', '<meta name="description" content="Set a proxy">'),
    }),
    '/': buildHtmlPage(anchors('/a')),
  };
  expect((await audit(routes, { search: 'proxies' })).urls).toEqual(at('/a'));
});

test('does not report the entries of a gzipped copy of a sitemap as repeated', async () => {
  const { evidence } = await checkPages({
    '/sitemap.xml': buildUrlset(AB),
    '/sitemap.xml.gz': buildUrlset(AB),
  });
  expect(evidence.repeated).toEqual([]);
});
