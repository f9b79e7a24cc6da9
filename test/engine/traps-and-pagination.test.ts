import { expect, test } from 'vitest';
import { buildUrlset } from '../support/site.ts';
import { buildPage, buildPages, createList, crawlWeb, withFallback } from './pages.ts';
import { at, withSitemap } from './web.ts';

const TAGS = ['red', 'green', 'blue', 'large', 'small', 'new'];
const itemPaths = createList(24, (index) => `/items/${index}`);
const itemPages = buildPages(Object.fromEntries(itemPaths.map((path) => [path, []])));
const isItem = (path) => path.startsWith('/items/');

/** A site that links to `startPath`, with `respond(url)` for the URLs that begin with `prefix`. */
function buildSite(startPath, prefix, respond, routes = {}) {
  const home = buildPage('Home', [startPath]);
  return withFallback({ ...routes, '/': home }, (url) =>
    url.pathname.startsWith(prefix) ? respond(url) : undefined,
  );
}

test.each(
  Object.entries({
    'one relative link': () => buildPage('Docs', ['docs/']),
    'several relative links': () => buildPage('Docs', ['a/', 'b/c/', 'd/index.html']),
    'a relative link in the menu': () => buildPage('Docs', [], { menu: ['docs/'] }),
    'an appended parameter': ({ search }) => buildPage('Docs', [`${search || '?'}&x=1`]),
    'a nested return URL': ({ pathname, search }) =>
      buildPage('Docs', [`?from=${encodeURIComponent(pathname + search)}`]),
    'a new token in each response': ({ search }) =>
      buildPage('Docs', [`?state=${search.length}x${search.slice(7)}`]),
  }),
)('ends a trap of %s', async (_name, respond) => {
  const result = await crawlWeb(buildSite('/docs/', '/docs/', respond));
  expect(result).toMatchObject({ paths: ['/', '/docs/'], complete: true });
  expect(result.requested.length).toBeLessThan(60);
});

test('ends a trap of relative menu links on a server that routes by the last segment', async () => {
  const names = ['about', 'team', 'jobs'];
  const menu = names.map((name) => `${name}/`);
  const result = await crawlWeb(
    withFallback({ '/': buildPage('Home', [], { menu }) }, ({ pathname }) => {
      const name = pathname.split('/').at(-2);
      return names.includes(name) ? buildPage(name, [], { menu }) : undefined;
    }),
  );
  expect(result).toMatchObject({ paths: ['/', '/about/', '/jobs/', '/team/'], complete: true });
  expect(result.requested.length).toBeLessThan(100);
});

/** How a list of selected tags is written in a URL, and read from it. */
const FACET_FORMATS = {
  'a comma-separated value': [(tags) => `/shop?tags=${tags.join()}`, 'tags'],
  'a repeated parameter': [(tags) => `/shop?tag=${tags.join('&tag=')}`, 'tag'],
  'a filter parameter': [(tags) => `/shop?filter=${tags.join('%2C')}`, 'filter'],
  'a query of a script': [(tags) => `/shop.php?f=${tags.join('&f=')}`, 'f'],
};

function buildShop([formatUrl, parameter], selectItems) {
  const [path] = formatUrl([]).split('?');
  const respond = ({ searchParams }) => {
    const selected = searchParams.getAll(parameter).flatMap((value) => value.split(','));
    const toggles = TAGS.filter((tag) => !selected.includes(tag)).map((tag) =>
      formatUrl([...selected, tag]),
    );
    return buildPage('Shop', [...selectItems(selected), ...toggles]);
  };
  return buildSite(path, path, respond, itemPages);
}

test.each(Object.entries(FACET_FORMATS))(
  'ends facets in %s that do not change the list',
  async (_name, format) => {
    const result = await crawlWeb(buildShop(format, () => itemPaths.slice(0, 1)));
    expect(result).toMatchObject({ total: 3, complete: true });
    expect(result.requested.length).toBeLessThan(70);
  },
);

test.each(Object.entries(FACET_FORMATS))(
  'ends facets in %s that filter the list, and finds the items that only a facet shows',
  async (_name, format) => {
    const hasTag = (index, tag) => ((index * 11) >> TAGS.indexOf(tag)) % 2 === 1;
    const selectItems = (tags) =>
      itemPaths
        .filter((_path, index) => tags.every((tag) => hasTag(index, tag)))
        .slice(0, tags.length > 0 ? 24 : 4);
    const result = await crawlWeb(buildShop(format, selectItems));
    expect(result.paths.filter(isItem)).toEqual(itemPaths.toSorted((a, b) => (a < b ? -1 : 1)));
    expect(result.complete).toBe(true);
    // There are 64 combinations of the tags, and 1,957 permutations.
    expect(result.total).toBeLessThanOrEqual(1 + 24 + 64);
    expect(result.requested.length).toBeLessThan(260);
  },
);

const PAGE_FORMATS = [
  '/list?page=#',
  '/list/page/#/',
  '/list?sort=date&page=#',
  '/list?type=news&page=#',
  '/list?seitennummer=#',
  '/list.php?cat=3&start=#',
];

/** Twelve pages of two items each, at the URLs that `format` gives. */
function buildPaginatedSite(format, { routes = {}, head, isEndless = false } = {}) {
  const getPath = (number) => format.replace('#', number);
  const pattern = new RegExp(`^${RegExp.escape(format).replace(RegExp.escape('#'), '(\\d+)')}$`);
  const respond = ({ pathname, search }) => {
    const number = Number(pattern.exec(pathname + search)?.[1] ?? 1);
    const next = number < 12 || isEndless ? [getPath(number + 1)] : [];
    return buildPage('List', [...itemPaths.slice(number * 2 - 2, number * 2), ...next], { head });
  };
  return buildSite(getPath(1), '/list', respond, { ...routes, ...itemPages });
}

test.each(PAGE_FORMATS)(
  'follows %s through pages whose items are in the sitemap, and whose canonical is the first page',
  async (format) => {
    const routes = withSitemap(buildUrlset(at(...itemPaths.slice(0, 22))));
    const head = `<link rel="canonical" href="${format.replace('#', 1)}">`;
    const result = await crawlWeb(buildPaginatedSite(format, { routes, head }));
    expect(result.paths.filter(isItem)).toEqual(itemPaths.toSorted((a, b) => (a < b ? -1 : 1)));
    expect(result.complete).toBe(true);
  },
);

test.each(PAGE_FORMATS)('ends %s if empty pages link to further pages', async (format) => {
  const result = await crawlWeb(buildPaginatedSite(format, { isEndless: true }));
  expect(result.paths.filter(isItem)).toEqual(itemPaths.toSorted((a, b) => (a < b ? -1 : 1)));
  expect(result.complete).toBe(true);
  expect(result.requested.length).toBeLessThan(100);
});

test.each([
  ['/forum.php', 'id'],
  ['/forum', 'showtopic'],
])(
  'follows the pagination of %s, whose items differ only in the parameter %s',
  async (path, name) => {
    const respond = ({ searchParams }) => {
      if (searchParams.has(name)) return buildPage(`Thread ${searchParams.get(name)}`);
      const number = Number(searchParams.get('page') ?? 1);
      const next = number < 40 ? [`?page=${number + 1}`] : [];
      return buildPage('Threads', [
        `?${name}=${number * 2}`,
        `?${name}=${number * 2 + 1}`,
        ...next,
      ]);
    };
    const result = await crawlWeb(buildSite(path, path, respond));
    expect(result.paths.filter((listed) => listed.includes(`?${name}=`))).toHaveLength(80);
    expect(result.complete).toBe(true);
  },
);

test('follows 20 lists that differ only in links to their own path', async () => {
  const respond = ({ searchParams }) => {
    if (searchParams.has('id')) return buildPage(`Thread ${searchParams.get('id')}`);
    const category = searchParams.get('cat');
    return buildPage(
      'Forum',
      category ? [`?id=${category}`] : createList(20, (index) => `?cat=${index + 1}`),
    );
  };
  const result = await crawlWeb(buildSite('/forum.php', '/forum.php', respond));
  expect(result.paths.filter((path) => path.includes('?id='))).toHaveLength(20);
});

test('follows a calendar through months without events', async () => {
  const respond = ({ searchParams }) => {
    const month = Number(searchParams.get('month') ?? 1);
    return buildPage(`Month ${month}`, month < 12 ? [`?month=${month + 1}`] : [itemPaths[0]]);
  };
  const result = await crawlWeb(buildSite('/events', '/events', respond, itemPages));
  expect(result).toMatchObject({ paths: expect.arrayContaining([itemPaths[0]]), complete: true });
});
