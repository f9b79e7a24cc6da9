import { expect, test } from 'vitest';
import { buildUrlset } from '../support/site.ts';
import {
  buildCanonical,
  buildPage,
  buildPages,
  createList,
  crawlWeb,
  withFallback,
} from './pages.ts';
import { at, redirect, withSitemap } from './web.ts';

/** A site whose home page links to `paths`. */
const withHome = (paths, routes) => ({ '/': buildPage('Home', paths), ...routes });
const buildCopy = (canonical) => buildPage('Lamp', [], canonical && buildCanonical(canonical));

test.each([
  ['before', ['/lamp', '/item-7']],
  ['after', ['/item-7', '/lamp']],
  ['nowhere but from', ['/item-7']],
])('lists only the canonical page if it is linked %s its duplicate', async (_name, paths) => {
  const result = await crawlWeb(
    withHome(paths, { '/lamp': buildCopy('/lamp'), '/item-7': buildCopy('/lamp') }),
  );
  expect(result).toMatchObject({ paths: ['/', '/lamp'], complete: true, warnings: [] });
  expect(result.diagnostics).toMatchObject([{ code: 'pages_duplicate', count: 1 }]);
});

test('recognises a duplicate that links to its canonical URL', async () => {
  const page = buildPage('Lamp', ['/lamp'], buildCanonical('/lamp'));
  const routes = withHome(['/item-7'], { '/item-7': page, '/lamp': page });
  expect((await crawlWeb(routes)).paths).toEqual(['/', '/lamp']);
});

test.each([[['/lamp/specs', '/lamp']], [['/lamp', '/lamp/specs']]])(
  'of %j, lists the longer URL if it is the canonical one',
  async (paths) => {
    const routes = Object.fromEntries(paths.map((path) => [path, buildCopy('/lamp/specs')]));
    expect((await crawlWeb(withHome(paths, routes))).paths).toEqual(['/', '/lamp/specs']);
  },
);

test('omits a duplicate whose canonical page is waiting for its bare path', async () => {
  const paths = ['/view?name=lamp', '/item-7'];
  const routes = Object.fromEntries(paths.map((path) => [path, buildCopy(paths[0])]));
  expect((await crawlWeb(withHome(paths, routes))).paths).toEqual(['/', paths[0]]);
});

test('lists one of two duplicates that name each other as canonical', async () => {
  const routes = withHome(['/a', '/b'], { '/a': buildCopy('/b'), '/b': buildCopy('/a') });
  expect((await crawlWeb(routes)).paths).toEqual(['/', expect.stringMatching(/^\/[ab]$/)]);
});

test('lists only the last page of a chain of canonicals', async () => {
  const routes = { '/a': buildCopy('/b'), '/b': buildCopy('/c'), '/c': buildCopy() };
  expect((await crawlWeb(withHome(['/a'], routes))).paths).toEqual(['/', '/c']);
});

test('follows a canonical that redirects', async () => {
  const routes = { '/a': buildCopy('/b'), '/b': redirect('/c'), '/c': buildCopy() };
  expect((await crawlWeb(withHome(['/a'], routes))).paths).toEqual(['/', '/c']);
});

test.each([
  ['the home page', '/'],
  ['a dead URL', '/gone'],
  ['another site', 'http://other.test/a'],
  ['another page with different content', '/b'],
])('lists pages whose canonical is %s', async (_name, canonical) => {
  const routes = withHome(['/a', '/b'], {
    '/a': buildPage('A', ['/c'], buildCanonical(canonical)),
    '/b': buildPage('B', [], buildCanonical(canonical)),
    '/c': buildPage('C', [], buildCanonical(canonical)),
  });
  expect(await crawlWeb(routes)).toMatchObject({ paths: ['/', '/a', '/b', '/c'], complete: true });
});

test.each([
  [['/Lamp', '/lamp', '/LAMP'], '/Lamp'],
  [['/lamp', '/lamp/specs', '/lamp?tab=2'], '/lamp'],
  [['/lamp/specs', '/lamp'], '/lamp'],
  [['/lamp/specs/all', '/lamp/specs', '/lamp/'], '/lamp/'],
  [['/lamp?tab=2', '/lamp'], '/lamp'],
  [['/lamp?id=2', '/lamp'], '/lamp'],
  [['/show.php?id=2&tab=1', '/show.php?id=2'], '/show.php?id=2'],
  [['/show.php?id=2&tab=1', '/show.php?tab=1&id=2'], '/show.php?id=2&tab=1'],
])('of the duplicates %j, lists only %s', async (paths, expected) => {
  const routes = Object.fromEntries(paths.map((path) => [path, buildCopy()]));
  expect((await crawlWeb(withHome(paths, routes))).paths).toEqual(['/', expected]);
});

test('omits the longer URL of a duplicate if the shorter one is found only on that page', async () => {
  const page = buildPage('Lamp', [], { menu: ['/lamp'] });
  const routes = withHome(['/lamp/specs'], { '/lamp/specs': page, '/lamp': page });
  expect((await crawlWeb(routes)).paths).toEqual(['/', '/lamp']);
});

test('lists related URLs with different content, and unrelated URLs with the same content', async () => {
  const routes = {
    ...buildPages({ '/Nice': [], '/nice': [], '/nice/map': [], '/nice?part=2': [] }),
    ...Object.fromEntries(
      ['/uk/terms', '/us/terms', '/p?id=1', '/p?id=2'].map((path) => [path, buildCopy()]),
    ),
  };
  const paths = Object.keys(routes);
  expect((await crawlWeb(withHome(paths, routes))).paths).toEqual(['/', ...paths].toSorted());
});

test('lists the unchanged pages of each version of a manual', async () => {
  const routes = {
    ...buildPages({ '/docs/': ['intro'], '/docs/v1/': ['intro'] }),
    '/docs/intro': buildCopy(),
    '/docs/v1/intro': buildCopy(),
  };
  expect((await crawlWeb(withHome(['/docs/', '/docs/v1/'], routes))).total).toBe(5);
});

test('lists pages that differ only in an image', async () => {
  const buildPhoto = (name) => buildPage('Gallery', [], { text: `<img src="/${name}.jpg">` });
  const routes = { '/photos': buildPhoto('a'), '/photos/2': buildPhoto('b') };
  expect((await crawlWeb(withHome(Object.keys(routes), routes))).total).toBe(3);
});

test('follows the links in the menu of a duplicate', async () => {
  const routes = withHome(['/lamp', '/lamp/specs'], {
    '/lamp': buildCopy(),
    '/lamp/specs': buildPage('Lamp', [], { menu: ['/manual', '/lamp/specs/power'] }),
    ...buildPages({ '/manual': [], '/lamp/specs/power': [] }),
  });
  expect((await crawlWeb(routes)).paths).toEqual(['/', '/lamp', '/lamp/specs/power', '/manual']);
});

test('finds a page below several levels of duplicates with relative links', async () => {
  const index = buildPage('Contents', ['next/']);
  const indexPaths = ['/book/', '/book/v2/'];
  const routes = withHome(indexPaths, {
    ...Object.fromEntries(indexPaths.map((path) => [path, index])),
    '/book/next/': buildPage('Chapter', ['end/']),
    '/book/v2/next/': index,
    '/book/v2/next/next/': buildPage('Appendix'),
  });
  expect((await crawlWeb(routes)).paths).toEqual([
    '/',
    '/book/',
    '/book/next/',
    '/book/v2/next/next/',
  ]);
});

test.each([{}, { checkPages: true }, { ignoreQueryParameters: true }])(
  'with %o, keeps the query of a link whose bare path is dead or redirects',
  async (options) => {
    const paths = ['/list?page=1', '/old?view=grid', '/view?name=a', '/view?name=b'];
    const routes = buildPages({
      '/': paths,
      ...Object.fromEntries(paths.map((path) => [path, []])),
    });
    const result = await crawlWeb({ ...routes, '/old': redirect('/') }, options);
    expect(result.paths).toEqual(['/', ...paths]);
  },
);

test.each([{}, { checkPages: true }])(
  'with %o, keeps the queries of sitemap entries whose bare path is dead',
  async (options) => {
    const paths = ['/list?page=2', '/view?name=a', '/view?name=b'];
    const pages = buildPages({
      '/': paths.slice(1),
      ...Object.fromEntries(paths.map((path) => [path, []])),
    });
    const result = await crawlWeb(withSitemap(buildUrlset(at(...paths)), pages), options);
    expect(result).toMatchObject({ paths: ['/', ...paths], complete: true });
  },
);

test('does not list a bare path that is a soft 404', async () => {
  const routes = buildPages({ '/': ['/list?page=1'], '/list?page=1': [] });
  const result = await crawlWeb(withFallback(routes, () => buildPage('Hmm')));
  expect(result.paths).toEqual(['/', '/list?page=1']);
});

test('lists no Sphinx source file and no heading anchor of a hash route', async () => {
  const links = ['/_sources/index.rst.txt', '/#/guide', '/#/guide?id=install', '/#/guide#usage'];
  const result = await crawlWeb({ '/': buildPage('Home', links) }, { followLinks: 'never' });
  expect(result.paths).toEqual(['/', '/#/guide']);
});

test('counts each omitted duplicate once', async () => {
  const paths = createList(5, (index) => `/lamp/tab-${index}`);
  const routes = Object.fromEntries([...paths, '/lamp'].map((path) => [path, buildCopy()]));
  const { diagnostics } = await crawlWeb(withHome([...paths, '/lamp', ...paths], routes));
  expect(diagnostics).toMatchObject([{ code: 'pages_duplicate', count: 5 }]);
});

test('ends a trap of absolute links that extend the requested path', async () => {
  const routes = withFallback(withHome(['/loop/'], {}), ({ pathname }) =>
    pathname.startsWith('/loop/')
      ? buildPage('Loop', [`${pathname}x/`, `${pathname}y/`])
      : undefined,
  );
  expect(await crawlWeb(routes, { maxPages: 200 })).toMatchObject({
    paths: ['/', '/loop/'],
    complete: true,
  });
});
