import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { buildUrlset } from '../support/site.ts';
import { buildPage, buildPages, withFallback } from './pages.ts';
import { SITE, at, mapWeb, redirect, withSitemap } from './web.ts';

const NAMES = ['Install', 'Usage', 'Options', 'Plugins', 'Hidden'];
const getPaths = (directory = '/') => NAMES.map((name) => `${directory}${name}.html`);
const PATHS = getPaths();
const renderScript = (src) => `<script src="${src}"></script>`;
const renderLinks = () => NAMES.map((name) => `<a href="${name}.html">${name}</a>`).join('');
const SPHINX_HEAD = renderScript('_static/documentation_options.js');

const buildObjectsInv = (names = NAMES) =>
  Buffer.concat([
    Buffer.from('# Sphinx inventory version 2\n# Project: A\n# Version: 1\n# zlib\n'),
    deflateSync(
      ['index', ...names].map((name) => `${name} std:doc -1 ${name}.html ${name}\n`).join(''),
    ),
  ]);

/** For each software: the markup that identifies it, and its inventory's response to a URL. */
const EXHAUSTIVE = {
  Sphinx: [
    SPHINX_HEAD,
    ({ pathname }) => (pathname === '/objects.inv' ? buildObjectsInv() : undefined),
  ],
  MkDocs: [
    `<script>var base_url = ".";</script>${renderScript('search/main.js')}`,
    ({ pathname }) => {
      const docs = NAMES.map((title) => ({ location: `${title}.html`, title }));
      return pathname === '/search/search_index.json' ? JSON.stringify({ docs }) : undefined;
    },
  ],
  mdBook: [
    '<script>const path_to_root = "";</script><link rel="prefetch" href="toc.html">',
    ({ pathname }) =>
      pathname === '/toc.html'
        ? `<body><ol class="chapter">${renderLinks()}</ol></body>`
        : undefined,
  ],
  TypeDoc: [
    `<meta class="tsd-page">${renderScript('assets/navigation.js')}`,
    ({ pathname }) => {
      const data = deflateSync(
        JSON.stringify(NAMES.map((text) => ({ text, path: `${text}.html` }))),
      );
      return pathname === '/assets/navigation.js'
        ? `window.navigationData = "${data.toString('base64')}"`
        : undefined;
    },
  ],
  MediaWiki: [
    '<link rel="EditURI" href="/w/api.php?action=rsd">',
    ({ pathname, searchParams }) => {
      if (pathname !== '/w/api.php') return undefined;
      const allpages = NAMES.map((title) => ({ title }));
      if (searchParams.has('apcontinue'))
        return JSON.stringify({ query: { allpages: allpages.slice(2) } });
      const query = { general: { articlepath: '/$1.html' }, allpages: allpages.slice(0, 2) };
      return JSON.stringify({ continue: { apcontinue: NAMES[2] }, query });
    },
  ],
  WordPress: [
    '<link rel="https://api.w.org/" href="/wp-json/">',
    ({ pathname, searchParams }) => {
      if (pathname === '/wp-json/wp/v2/types')
        return JSON.stringify({ post: { slug: 'post', rest_base: 'posts' } });
      if (pathname !== '/wp-json/wp/v2/posts') return undefined;
      const name = NAMES[searchParams.get('page') - 1];
      const body = JSON.stringify([{ link: `${SITE}/${name}.html`, title: { rendered: name } }]);
      return { headers: { 'x-wp-totalpages': NAMES.length }, body };
    },
  ],
};

const PARTIAL = {
  Javadoc: [
    `<meta name="generator" content="javadoc/PackageIndexWriter">${renderScript('script.js')}`,
    ({ pathname }) =>
      ({
        '/allclasses-index.html': renderLinks(),
        '/allpackages-index.html': '<a href="package-summary.html">All</a>',
      })[pathname],
  ],
  'llms.txt': [
    '<link rel="alternate" type="text/plain" href="/llms.txt">',
    ({ pathname }) =>
      pathname === '/llms.txt'
        ? NAMES.map((name) => `- [${name}](/${name}.html)\n`).join('')
        : undefined,
  ],
};

/** The seed page links to all pages but the last. */
function buildManual([head, respond], routes = {}, links = PATHS.slice(0, -1)) {
  const pages = buildPages(Object.fromEntries(PATHS.map((path) => [path, []])));
  return withFallback({ ...pages, ...routes, '/': buildPage('Manual', links, { head }) }, respond);
}

const getFetchedPages = ({ requested }) => at(...PATHS).filter((url) => requested.includes(url));

test.each(Object.entries(EXHAUSTIVE))(
  'the %s inventory makes a map complete without fetching pages',
  async (_name, software) => {
    const staleSitemap = withSitemap(buildUrlset(at('/')));
    for (const [routes, options] of [
      [{}, {}],
      [{}, { followLinks: 'auto' }],
      [staleSitemap, {}],
    ]) {
      const result = await mapWeb(buildManual(software, routes), options);
      expect(result).toMatchObject({
        total: 6,
        coverage: 'inventory',
        complete: true,
        warnings: [],
      });
      expect(result.links).toContainEqual({
        url: `${SITE}/Hidden.html`,
        source: 'inventory',
        title: 'Hidden',
      });
      expect(getFetchedPages(result)).toEqual([]);
    }
  },
);

test.each(Object.entries(PARTIAL))(
  'the %s inventory adds pages, and followLinks "auto" still follows links',
  async (_name, software) => {
    const result = await mapWeb(buildManual(software));
    expect(result).toMatchObject({
      urls: expect.arrayContaining(at(...PATHS)),
      coverage: 'inventory',
      complete: false,
    });
    const followed = await mapWeb(buildManual(software), { followLinks: 'auto' });
    expect(followed).toMatchObject({ complete: true, warnings: [] });
    expect(getFetchedPages(followed)).toEqual(at(...PATHS));
  },
);

test.each(Object.entries({ ...EXHAUSTIVE, ...PARTIAL }))(
  'a complete sitemap costs no request for the %s inventory',
  async (_name, software) => {
    const result = await mapWeb(buildManual(software, withSitemap(buildUrlset(at('/', ...PATHS)))));
    expect(result).toMatchObject({ total: 6, coverage: 'sitemap', complete: true });
    expect(result.requested).toHaveLength(3);
  },
);

test.each([
  ['llms.txt', PARTIAL['llms.txt']],
  ['missing', [SPHINX_HEAD, () => undefined]],
])(
  'a sitemap that lacks the only link of the seed page stays complete beside a %s inventory',
  async (_name, software) => {
    const routes = buildManual(software, withSitemap(buildUrlset(at('/', ...PATHS))), ['/imprint']);
    expect(await mapWeb(routes)).toMatchObject({ complete: true, warnings: [] });
  },
);

test.each([{ sitemapMode: 'only' }, { sitemapMode: 'skip' }, { sitemap: `${SITE}/sitemap.xml` }])(
  '%o turns inventories off',
  async (options) => {
    const result = await mapWeb(
      buildManual(EXHAUSTIVE.Sphinx, withSitemap(buildUrlset(at('/')))),
      options,
    );
    expect(result.requested).not.toContain(`${SITE}/objects.inv`);
    expect(result.urls).not.toContain(`${SITE}/Hidden.html`);
  },
);

test.each([
  ['is missing', { status: 404 }, {}],
  ['is an HTML page', buildPage('Manual'), {}],
  ['is truncated', buildObjectsInv().subarray(0, -9), {}],
  ['exceeds maxSitemapBytes', buildObjectsInv(['x'.repeat(100_000)]), { maxSitemapBytes: 50_000 }],
])(
  'an inventory that %s is a diagnostic, and followLinks "auto" follows links',
  async (_name, response, options) => {
    const routes = buildManual(EXHAUSTIVE.Sphinx, { '/objects.inv': response });
    const result = await mapWeb(routes, options);
    expect(result).toMatchObject({
      coverage: 'page',
      complete: false,
      truncated: false,
      codes: ['coverage_limited', 'inventory_failed'],
    });
    expect(result.warnings).toHaveLength(1);
    expect(await mapWeb(routes, { ...options, followLinks: 'auto' })).toMatchObject({
      total: 5,
      complete: true,
    });
  },
);

test('an inventory whose continuation fails is not complete', async () => {
  const [head, respond] = EXHAUSTIVE.WordPress;
  const routes = buildManual([
    head,
    (url) => (url.search.includes('&page=5') ? { status: 403 } : respond(url)),
  ]);
  expect(await mapWeb(routes)).toMatchObject({ total: 5, complete: false });
});

test.each([
  [['/blog', '/pricing', '/about'], false],
  [
    [
      '/genindex.html',
      '/py-modindex.html',
      '/_modules/a.html',
      '/_modules/b.html',
      '/_modules/c.html',
    ],
    true,
  ],
])('with the further links %j, an inventory gives complete: %s', async (links, complete) => {
  const result = await mapWeb(buildManual(EXHAUSTIVE.Sphinx, {}, [PATHS[0], ...links]));
  expect(result.complete).toBe(complete);
  expect(result.codes.includes('inventory_incomplete')).toBe(!complete);
});

test.each([
  [{ limit: 2 }, { total: 2, truncated_by: 'limit', complete: false }],
  [{ limit: 6 }, { total: 6, complete: true }],
  [{ search: 'hidden' }, { urls: at('/Hidden.html'), complete: true }],
  [{ includePaths: ['Usage'] }, { urls: at('/Usage.html'), complete: true }],
])('%o applies to an inventory', async (options, expected) => {
  expect(await mapWeb(buildManual(EXHAUSTIVE.Sphinx), options)).toMatchObject(expected);
});

const VERSION_ROOTS = ['/en/latest/', '/en/stable/', '/de/1.0/'];

/** The layout of Read the Docs, whose sitemap lists only the root of each version. */
function buildVersionedManual(links) {
  const versions = VERSION_ROOTS.flatMap((root) => [
    [root, buildPage('Manual', links, { head: SPHINX_HEAD })],
    [`${root}objects.inv`, buildObjectsInv()],
  ]);
  return withSitemap(buildUrlset(at(...VERSION_ROOTS)), {
    '/': redirect('/en/latest/', 302),
    ...Object.fromEntries(versions),
  });
}

test.each([
  ['most pages', getPaths('').slice(0, -1)],
  ['one page', ['Install.html']],
  ['one page and the other versions', ['Install.html', ...VERSION_ROOTS]],
  ['only the other versions', VERSION_ROOTS],
])(
  'reads the inventory of each version root if the seed page links to %s',
  async (_name, links) => {
    const result = await mapWeb(buildVersionedManual(links));
    expect(result).toMatchObject({ complete: true, coverage: 'inventory', warnings: [] });
    expect(result.urls).toEqual(expect.arrayContaining(at(...VERSION_ROOTS.flatMap(getPaths))));
    expect(result.requested.length).toBeLessThan(30);
  },
);

test('a version without an inventory makes the map incomplete', async () => {
  const routes = {
    ...buildVersionedManual(['Install.html']),
    '/de/1.0/objects.inv': { status: 404 },
  };
  expect((await mapWeb(routes)).complete).toBe(false);
});
