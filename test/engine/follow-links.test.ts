import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildHtmlPage, buildUrlset } from '../support/site.ts';
import {
  AB,
  SITE,
  anchors,
  at,
  linked,
  mapWeb,
  redirect,
  stall,
  startTimedMap,
  startWeb,
  withSitemap,
} from './web.ts';

const followLinks = (routes, options) => mapWeb(routes, { followLinks: 'always', ...options });
const chain = linked({ '/': ['/1'], '/1': ['/2', '/'], '/2': ['/3'], '/3': [] });

test('lists any link graph in breadth-first order, under any delays', async () => {
  const { client, server } = await startWeb({});
  const getPath = (page) => (page === 0 ? '/' : `/${['a', 'b/c', 'd/e/f'][page % 3]}/${page}`);
  const page = fc.record({
    delayMs: fc.nat(8),
    kind: fc.constantFrom('page', 'page', 'page', 'page', 'dead', 'redirect'),
    links: fc.array(fc.nat(24), { minLength: 1, maxLength: 5 }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(page, { minLength: 25, maxLength: 25 }), async (pages) => {
      pages[0].kind = 'page';
      server.requests.length = 0;
      server.routes = Object.fromEntries(
        pages.map(({ delayMs, kind, links }, index) => [
          getPath(index),
          (_request, response) =>
            setTimeout(() => {
              if (kind === 'redirect')
                response.writeHead(302, { location: getPath(links[0]) }).end();
              else if (kind === 'dead') response.writeHead(404).end();
              else response.end(buildHtmlPage(anchors(...links.map(getPath))).body);
            }, delayMs),
        ]),
      );

      const expected = new Map();
      const queue = [{ index: 0, depth: 0, from: undefined }];
      for (const { index, depth, from } of queue) {
        let target = index;
        for (let hops = 0; hops < 25 && pages[target].kind === 'redirect'; hops++)
          [target] = pages[target].links;
        const url = SITE + getPath(target);
        if (pages[target].kind !== 'page' || expected.has(url)) continue;
        expected.set(url, [url, depth, from]);
        queue.push(
          ...pages[target].links.map((next) => ({ index: next, depth: depth + 1, from: url })),
        );
      }

      const result = await client.map(SITE, { followLinks: 'always' });
      expect(result.links.map(({ url, depth, found_on }) => [url, depth, found_on])).toEqual([
        ...expected.values(),
      ]);
      expect(result).toMatchObject({ complete: true, coverage: 'links' });
      const requested = server.requests.map(({ url }) => url);
      const redirectsToItself = (page, index) =>
        page.kind === 'redirect' && page.links[0] === index;
      if (!pages.some(redirectsToItself)) expect(new Set(requested).size).toBe(requested.length);
    }),
    { seed: 20270102, numRuns: 40 },
  );
});

test('lists sitemap entries, then the seed, then the links of both by depth', async () => {
  const routes = withSitemap(
    buildUrlset(AB),
    linked({ '/': ['/c'], '/a': ['/d'], '/b': ['/a'], '/c': ['/e'], '/d': [], '/e': [] }),
  );
  const { links } = await followLinks(routes);
  expect(links.map(({ url, depth }) => [url.slice(SITE.length), depth])).toEqual([
    ['/a', undefined],
    ['/b', undefined],
    ['/', 0],
    ['/c', 1],
    ['/d', 1],
    ['/e', 2],
  ]);
});

test('followLinks "auto" follows links only if no sitemap has pages', async () => {
  const withPages = await followLinks(
    { ...withSitemap(buildUrlset(AB)), ...chain },
    { followLinks: 'auto' },
  );
  expect(withPages).toMatchObject({ urls: [...AB, `${SITE}/1`], coverage: 'sitemap' });
  expect(withPages.requested.toSorted()).toEqual(at('/', '/robots.txt', '/sitemap.xml'));
  const skipping = { followLinks: 'auto', sitemapMode: 'skip' };
  expect((await followLinks({ ...withSitemap(buildUrlset(AB)), ...chain }, skipping)).urls).toEqual(
    at('/1'),
  );
  expect((await followLinks(chain, skipping)).total).toBe(4);
  const without = await followLinks(
    { ...withSitemap(buildUrlset([])), ...chain },
    { followLinks: 'auto' },
  );
  expect(without).toMatchObject({ total: 4, coverage: 'links', complete: true, warnings: [] });
});

test.each([
  [{ maxDepth: 2 }, 3, 'depth'],
  [{ maxDepth: 3 }, 4, null],
  [{ maxPages: 2 }, 3, 'pages'],
  [{ maxPages: 4 }, 4, null],
  [{ limit: 2 }, 2, 'limit'],
])('with %o, lists %i pages and is truncated by %s', async (options, total, cause) => {
  const result = await followLinks(chain, options);
  expect(result).toMatchObject({ total, truncated_by: cause, complete: cause === null });
  expect(result.requested.filter((url) => /\/\d?$/.test(url)).length).toBeLessThanOrEqual(
    options.maxPages ?? 4,
  );
});

test('lists every link that was found before the timeout', async () => {
  const routes = { ...linked({ '/': ['/slow', '/a'], '/a': ['/b'] }), '/slow': stall };
  const map = await startTimedMap(routes, {
    followLinks: 'always',
    timeout: 3000,
    requestTimeout: 20_000,
  });
  // Only the request for /slow is still pending.
  await expect.poll(() => map.server.requests.map(({ url }) => url)).toContain(`${SITE}/a`);
  await map.waitForTimer(20_000);
  await map.clock.advance(3000);
  expect(await map.result).toMatchObject({
    urls: at('/', '/slow', '/a', '/b'),
    truncated_by: 'timeout',
  });
});

test('never fetches a state-changing, disallowed or off-site URL', async () => {
  const risky = [
    '/logout',
    '/help/sign-out',
    '/a?add-to-cart=7',
    '/posts/7/delete',
    '/private/x',
    'http://other.test/',
  ];
  const routes = {
    '/robots.txt': 'User-agent: *\nDisallow: /private/',
    ...linked({ '/': [...risky, ...risky.map((_, index) => `/go/${index}`)] }),
    ...Object.fromEntries(risky.map((target, index) => [`/go/${index}`, redirect(target)])),
    '/sitemap.xml': buildUrlset(at('/account/logout')),
  };
  for (const checkPages of [false, true]) {
    const { requested } = await followLinks(routes, {
      checkPages,
      headers: { cookie: 'session=1' },
    });
    expect(requested.filter((url) => /out|cart|delete|private|other/.test(url))).toEqual([]);
  }
  expect((await followLinks(routes)).urls).toEqual(at('/account/logout', '/', '/help/sign-out'));
});

test('a nofollow link is listed, and fetched only if another link to it may be followed', async () => {
  const routes = {
    ...linked({ '/a': ['/both'], '/both': ['/b'], '/b': [] }),
    '/': buildHtmlPage(
      `<a rel="nofollow" href="/no">x</a><a rel="nofollow" href="/both">x</a>${anchors('/a', '/meta')}`,
    ),
    '/meta': buildHtmlPage(anchors('/hidden'), '<meta name="robots" content="nofollow">'),
  };
  for (const checkPages of [false, true]) {
    const result = await followLinks(routes, { checkPages });
    expect(result).toMatchObject({
      urls: at('/', '/no', '/both', '/a', '/meta', '/hidden', '/b'),
      complete: true,
      codes: ['pages_nofollow'],
    });
    expect(result.requested.filter((url) => /\/no$|hidden/.test(url))).toEqual([]);
  }
});

test.each([
  ['page_blocked', { '/1': { status: 403 } }],
  ['page_failed', { '/1': { status: 501 } }],
  ['pages_need_browser', { '/1': '<html><div id="root"></div><script src="/app.js"></script>' }],
  ['pages_need_browser', { '/': '<html><div id="root"></div><script src="/app.js"></script>' }],
  [
    'pages_need_browser',
    { '/': buildHtmlPage(`${'A manual. '.repeat(50)}<script src="menu.js"></script>`) },
  ],
  ['pages_nofollow', { '/': buildHtmlPage(anchors('/1'), '<meta name="robots" content="none">') }],
])('%s makes the list incomplete, with a warning', async (code, overrides) => {
  expect(await followLinks({ ...chain, ...overrides })).toMatchObject({
    complete: false,
    truncated: false,
    codes: expect.arrayContaining([code]),
  });
});

test('excludePaths and filterByPath keep pages from being fetched; includePaths and search do not', async () => {
  const routes = linked({
    '/d/': ['/hub', '/d/skip'],
    '/hub': ['/d/a'],
    '/d/skip': ['/d/b'],
    '/d/a': [],
    '/d/b': [],
  });
  const mapUrls = async (options) =>
    (await followLinks(routes, { seed: `${SITE}/d/`, ...options })).urls;
  expect(await mapUrls({ includePaths: ['/a'] })).toEqual(at('/d/a'));
  expect(await mapUrls({ search: '/d/a', searchMode: 'phrase' })).toEqual(at('/d/a'));
  expect(await mapUrls({ excludePaths: ['skip'] })).toEqual(at('/d/', '/hub', '/d/a'));
  expect(await mapUrls({ filterByPath: true })).toEqual(at('/d/', '/d/skip', '/d/b'));
});

test.each(['auto', true])(
  'pagination is followed where ignoreQueryParameters is %s',
  async (ignoreQueryParameters) => {
    const routes = linked({
      '/': ['/blog'],
      '/blog': ['?page=2&utm_source=x'],
      '/blog?page=2': ['/a'],
      '/a': [],
    });
    expect((await followLinks(routes, { ignoreQueryParameters })).urls).toEqual(
      at('/', '/blog', '/a'),
    );
  },
);

test('reads only HTML, and lists a document but not an image', async () => {
  const buildFile = (type) => ({ headers: { 'content-type': type }, body: anchors('/inside') });
  const routes = {
    ...linked({ '/': ['/doc', '/photo', '/text'] }),
    '/doc': buildFile('application/pdf'),
    '/photo': buildFile('image/png'),
    '/text': buildFile('text/plain'),
  };
  expect(await followLinks(routes)).toMatchObject({
    urls: at('/', '/doc', '/text'),
    complete: true,
  });
});

test('streams links before the crawl ends, and reports progress in pages', async () => {
  const { client } = await startWeb({ ...chain, '/2': stall });
  const reports = [];
  const stream = client.links(SITE, {
    followLinks: 'always',
    onProgress: (counts) => reports.push(counts),
  });
  for await (const { url } of stream) if (url.endsWith('/1')) stream.stop();
  expect(stream.summary).toMatchObject({ total: 3, truncated_by: 'timeout' });
  expect(reports.at(-1)).toMatchObject({ links: 3, pages_found: 3, pages_read: 2 });
});

test('reports seed_without_links if the seed page links to no other page of the site', async () => {
  const routes = withSitemap(buildUrlset(AB), linked({ '/': ['/', 'http://other.test/'] }));
  expect((await followLinks(routes)).codes).toEqual(['seed_without_links']);
});

test('links that robots.txt disallows do not count against maxPages', async () => {
  const facets = Array.from({ length: 50 }, (_, facet) => `/shop/filter/${facet}`);
  const routes = {
    ...chain,
    ...linked({ '/': [...facets, '/1'] }),
    '/robots.txt': 'User-agent: *\nDisallow: /shop/',
  };
  expect(await followLinks(routes, { maxPages: 4 })).toMatchObject({ total: 4, complete: true });
});

test('checkPages does not prevent the links of a checked page from being followed', async () => {
  const routes = linked({
    '/': ['/blog?page=2', '/hub'],
    '/blog': ['/new'],
    '/blog?page=2': [],
    '/hub': ['/new'],
    '/new': [],
  });
  expect((await followLinks(routes, { checkPages: true })).urls).toContain(`${SITE}/new`);
});

test('reports a redirect loop as a broken link, and does not list it', async () => {
  const hops = Array.from({ length: 15 }, (_, hop) => [`/hop/${hop}`, redirect(`/hop/${hop + 1}`)]);
  const { urls, evidence } = await followLinks({
    ...linked({ '/': ['/ping', '/hop/0'] }),
    '/ping': redirect('/pong'),
    '/pong': redirect('/ping'),
    ...Object.fromEntries(hops),
  });
  expect(urls).toEqual(at('/'));
  expect(evidence.broken_links.map(({ url }) => url)).toEqual(at('/ping', '/hop/0'));
});

test('fetches a possibly state-changing URL only if a sitemap lists it, and counts the others', async () => {
  const pages = linked({
    '/': ['/docs/delete', '/orders/7/cancel'],
    '/docs/delete': ['/a'],
    '/a': [],
  });
  const { urls, requested, diagnostics } = await followLinks(
    withSitemap(buildUrlset(at('/docs/delete')), pages),
  );
  expect(urls).toEqual(at('/docs/delete', '/', '/orders/7/cancel', '/a'));
  expect(requested).not.toContain(`${SITE}/orders/7/cancel`);
  expect(diagnostics).toMatchObject([{ code: 'pages_not_fetched', count: 1 }]);
});

test.each([
  ['on the same page', { '/': ['/a/', '/a'] }],
  ['on a later page', { '/': ['/a/', '/hub'], '/hub': ['/a'] }],
])('retries a dead URL with a variant that is linked %s', async (_where, pages) => {
  const { urls, evidence } = await followLinks(
    linked({ ...pages, '/a': ['/b', '/a/index.html'], '/b': [] }),
  );
  expect(urls.slice(-2)).toEqual(at('/a', '/b'));
  expect(evidence.broken_links.map(({ url }) => url)).toEqual(at('/a/'));
});

test('with a seed in a directory, pages that the home page links to are not unlinked', async () => {
  const pages = linked({ '/': ['/a'], '/a': [], '/docs/': [], '/alone': [] });
  const routes = withSitemap(buildUrlset(at('/', '/a', '/docs/', '/alone')), pages);
  const { evidence } = await followLinks(routes, { seed: `${SITE}/docs/`, checkPages: true });
  expect(evidence.unlinked).toEqual(at('/alone'));
});

test('lists and checks a URL with its query if its bare path is dead', async () => {
  const routes = withSitemap(
    buildUrlset(at('/view?name=a')),
    linked({ '/': [], '/view?name=a': [] }),
  );
  const { links, requested } = await followLinks(routes, { checkPages: true });
  expect(links[0]).toMatchObject({ url: `${SITE}/view?name=a`, status_code: 200 });
  expect(requested.filter((url) => url.includes('?name'))).toHaveLength(1);
});
