import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { buildUrlset } from '../support/site.ts';
import { buildPage, buildPages, crawlWeb, withFallback } from './pages.ts';
import { SITE, at, mapWeb, redirect, withSitemap } from './web.ts';

const site = buildPages({
  '/': ['/a', '/gone', '/shop/old.html'],
  '/a': ['/b', '/lost/'],
  '/b': [],
});
const LIVE_PATHS = ['/', '/a', '/b'];
/** Its wording is not a known error message, so only the probe identifies it. */
const buildErrorPage = (text = 'Try the menu.') => buildPage('Well, this is awkward', [], { text });

test.each(
  Object.entries({
    'a constant page': () => buildErrorPage(),
    'a page that repeats the path': ({ pathname }) =>
      buildErrorPage(`We have no ${pathname} here.`),
    'a page that repeats the URL in quotes': ({ href }) =>
      buildErrorPage(`No match for "${href}".`),
    'a page with a request id': () => buildErrorPage(`Request ID: ${randomUUID()}`),
    'a page with a link that reports the path': ({ pathname }) =>
      buildPage('Hmm', [`http://help.other.test/report?url=${encodeURIComponent(pathname)}`]),
    'the home page': () => site['/'],
    'a redirect to the home page': () => redirect('/', 302),
    'a permanent redirect to the home page': () => redirect(`${SITE}/`),
    'a redirect to an error page': ({ pathname }) =>
      pathname === '/oops' ? buildErrorPage() : redirect(`/oops?from=${pathname}`, 302),
    'a meta refresh to the home page': () => '<html><meta http-equiv="refresh" content="0;url=/">',
    'a redirect that adds a slash': ({ pathname }) =>
      pathname.endsWith('/') ? buildErrorPage() : redirect(`${pathname}/`),
    'a redirect that adds a language': ({ pathname }) =>
      pathname.startsWith('/en/') ? buildErrorPage() : redirect(`/en${pathname}`, 302),
  }),
)('omits dead links if a nonexistent URL returns %s', async (_name, respond) => {
  const result = await crawlWeb(withFallback(site, respond));
  expect(result).toMatchObject({ paths: LIVE_PATHS, complete: true, warnings: [] });
  expect(result.evidence.broken_links.map(({ url }) => url)).toEqual(
    at('/gone', '/shop/old.html', '/lost/'),
  );
});

test.each([
  'Page not found',
  '404',
  'Error 404: Not Found',
  'Oops! That page can’t be found.',
  'Product not found',
  'Seite nicht gefunden',
  'Page introuvable',
  'Página no encontrada',
  'Pagina non trovata',
  'Страница не найдена',
  'ページが見つかりません',
  '页面未找到',
])('omits a page titled "%s", although other URLs return 404', async (title) => {
  const result = await crawlWeb({ ...site, '/gone': buildPage(title, [], { text: 'Go back.' }) });
  expect(result).toMatchObject({ paths: LIVE_PATHS, complete: true });
  expect(result.diagnostics).toMatchObject([{ code: 'pages_soft_404', count: 1 }]);
});

test.each(
  Object.entries({
    'an error page': () => buildErrorPage('Sorry, we no longer sell this.'),
    'the index page of the directory': () => buildPage('Shop', ['/shop/lamp']),
  }),
)(
  'omits dead links in a directory that returns %s for nonexistent URLs',
  async (_name, respond) => {
    const routes = {
      ...buildPages({ '/': ['/shop/old', '/shop/', '/shop/older'], '/shop/lamp': [] }),
      '/shop/': buildPage('Shop', ['/shop/lamp']),
    };
    const result = await crawlWeb(
      withFallback(routes, ({ pathname }) =>
        pathname.startsWith('/shop/') ? respond() : undefined,
      ),
    );
    expect(result).toMatchObject({ paths: ['/', '/shop/', '/shop/lamp'], complete: true });
  },
);

test('lists a page with an apology that differs from the error page of its directory', async () => {
  const routes = {
    '/': buildPage('Home', ['/shop/lamp']),
    '/shop/lamp': buildPage('Lamp', [], { text: 'Sorry, sold out.' }),
  };
  const result = await crawlWeb(withFallback(routes, () => buildErrorPage('Sorry.')));
  expect(result.paths).toEqual(['/', '/shop/lamp']);
});

test.each([
  ['How to fix a 404 Not Found error', 'Check the URL.'],
  ['Page not found: designing better error pages', 'Be brief.'],
  ['404 Not Found', 'The status code means that the server has no such resource. '.repeat(30)],
  ['Lost and not found', 'A short story.'],
  ['Peugeot 404', 'A car.'],
  ['Room 404', 'It has a view.'],
])('lists an article titled "%s"', async (title, text) => {
  const routes = { ...site, '/b': buildPage(title, [], { text }) };
  expect((await crawlWeb(withFallback(routes, () => buildErrorPage()))).paths).toEqual(LIVE_PATHS);
});

test('lists the routes of an app that serves one shell for every URL', async () => {
  const shell = '<html><title>App</title><div id="root"></div><script src="/app.js"></script>';
  const routes = withFallback({ '/': buildPage('Home', ['/inbox', '/app/team']) }, () => shell);
  expect((await crawlWeb(routes)).paths).toEqual(['/', '/app/team', '/inbox']);
});

test('lists the pages of a site that generates distinct content for every URL', async () => {
  const routes = withFallback({ '/': buildPage('Home', ['/ann', '/users/bob']) }, ({ pathname }) =>
    buildPage(`Profile of ${pathname.split('/').at(-1)}`),
  );
  expect((await crawlWeb(routes)).paths).toEqual(['/', '/ann', '/users/bob']);
});

test('lists a page to which nonexistent URLs redirect, if the site links to it', async () => {
  const routes = buildPages({
    '/': ['/gone', '/start', '/moved'],
    '/start': ['/a'],
    '/a': [],
    '/b': [],
  });
  const result = await crawlWeb(
    withFallback({ ...routes, '/moved': redirect('/b') }, () => redirect('/start', 302)),
  );
  expect(result.paths).toEqual(['/', '/a', '/b', '/start']);
});

test('probes each subdomain separately', async () => {
  const routes = {
    [`${SITE}/`]: buildPage('Home', ['http://blog.site.test/post', 'http://blog.site.test/gone']),
    'http://blog.site.test/': buildPage('Blog'),
    'http://blog.site.test/post': buildPage('Post'),
  };
  const result = await crawlWeb(
    withFallback(routes, ({ host }) => (host === 'blog.site.test' ? buildErrorPage() : undefined)),
  );
  expect(result.paths).toEqual(['/', 'http://blog.site.test/', 'http://blog.site.test/post']);
});

test('checkPages marks a sitemap entry that is a soft 404', async () => {
  const routes = withFallback(withSitemap(buildUrlset(at('/a', '/gone')), site), () =>
    buildErrorPage(),
  );
  const { links } = await mapWeb(routes, { checkPages: true, sitemapMode: 'only' });
  expect(links.map(({ status_code, soft_404 }) => [status_code, soft_404])).toEqual([
    [200, undefined],
    [200, true],
  ]);
});
