import { diffMaps, upgradeResult } from '@mapmill/results';
import { expect, test } from 'vitest';
import { buildIndex, buildLink, buildMap, getPaths, SITE, buildSitemap } from './maps.ts';

const buildMainSitemap = (pages, overrides = {}) => buildSitemap('/sitemap.xml', pages, overrides);
const buildFeed = (pages) => buildSitemap('/feed', pages, { format: 'rss' });
const buildShards = (...lists) =>
  buildIndex(...lists.map((pages, n) => buildSitemap(`/${n}.xml`, pages)));
const crawl = (pageLinks, metadata = {}, documents = []) =>
  buildMap(documents, { pageLinks, follows: true, ...metadata });
const buildErrorTruncation = (code) => ({
  truncated: true,
  truncated_by: 'error',
  diagnostics: [{ code }],
});
const buildQueryPaths = (count) => Array.from({ length: count }, (_, n) => `/list?flavour=t${n}`);

/** Converts a result to the format of version 0.1.0, and loads it again. */
function toVersion1({ links, ...map }, migratedFields = {}) {
  for (const field of ['schema_version', 'coverage', 'complete', 'selection']) delete map[field];
  const marked = links.map((link) =>
    link.source === 'feed' ? { ...link, source: 'sitemap', title: 'A post' } : link,
  );
  return upgradeResult({ ...map, ...migratedFields, batches: [marked] });
}

const both = buildMap([buildMainSitemap(['/a', '/x'])]);
const buildMapOfA = (metadata = {}) => buildMap([buildMainSitemap(['/a'])], metadata);

test('a broken link to a URL variant does not remove a listed page', async () => {
  const evidence = { broken_links: [{ url: `${SITE}/a/`, status_code: 404 }] };
  const diff = await diffMaps(crawl(['/', '/a']), crawl(['/', '/a'], { evidence }));
  expect(diff).toMatchObject({ removed: [], unconfirmed: [] });
});

test('pages behind a broken link are unconfirmed, and only a 404 page is removed', async () => {
  const buildChildLink = (path, parent) =>
    buildLink(path, { source: 'page', found_on: SITE + parent });
  const broken_links = [
    { url: `${SITE}/hub`, status_code: 404 },
    { url: `${SITE}/odd`, status_code: 400 },
  ];
  const diff = await diffMaps(
    crawl([
      '/',
      '/hub',
      '/odd',
      buildChildLink('/x', '/'),
      buildChildLink('/a', '/hub'),
      buildChildLink('/b', '/a'),
    ]),
    crawl(['/'], { evidence: { broken_links } }),
  );
  expect([getPaths(diff.removed), getPaths(diff.unconfirmed)]).toEqual([
    ['/hub'],
    ['/odd', '/x', '/a', '/b'],
  ]);
});

test.for(
  Object.entries({
    'left a completely read sitemap': [both, buildMapOfA()],
    'left a sitemap that 0.1.0 had read': [toVersion1(both), buildMapOfA()],
    'left a sitemap between two maps of 0.1.0': [toVersion1(both), toVersion1(buildMapOfA())],
    'left a sitemap that 0.1.0 had read beside a feed': [
      toVersion1(buildMap([buildMainSitemap(['/a', '/x']), buildFeed(['/a', '/b'])])),
      buildMap([buildMainSitemap(['/a']), buildFeed(['/a', '/b'])]),
    ],
    'left an index whose pages then shifted': [
      buildMap(buildShards(['/x', '/a'], ['/b', '/c'])),
      buildMap(buildShards(['/a', '/b'], ['/c'])),
    ],
    'left a child that is named after its contents': [
      buildMap(buildIndex(buildSitemap('/p.xml?to=3', ['/a', '/b', '/x']))),
      buildMap(buildIndex(buildSitemap('/p.xml?to=2', ['/a', '/b']))),
    ],
    'left a sitemap, while robots.txt still names one that never existed': [
      buildMap([
        buildMainSitemap(['/a', '/x']),
        buildSitemap('/old.xml', [], { format: null, outcome: 'not_found' }),
      ]),
      buildMap([
        buildMainSitemap(['/a']),
        buildSitemap('/old.xml', [], { format: null, outcome: 'not_found' }),
      ]),
    ],
    'left a feed, and a link to it is broken': [
      buildMap([buildFeed(['/a', '/x'])]),
      buildMap([buildFeed(['/a'])], {
        evidence: { broken_links: [{ url: `${SITE}/x`, status_code: 410 }] },
      }),
    ],
  }),
)('reports a page as removed if it %s', async ([, [previous, current]]) => {
  const diff = await diffMaps(previous, current);
  expect(getPaths(diff.removed)).toEqual(['/x']);
  expect(diff).toMatchObject({ unconfirmed: [], complete: true });
});

test.for<[string, string[]]>([
  ['/?p=7', ['/', '/?p=8']],
  ['/item?id=7', ['/item', '/item?id=8']],
  ['/list?flavour=gone', ['/list', ...buildQueryPaths(6)]],
])('%s is removed, since its query would have been kept', async ([path, others]) => {
  const diff = await diffMaps(
    buildMap([buildMainSitemap([...others, path])]),
    buildMap([buildMainSitemap(others)]),
  );
  expect(getPaths(diff.removed)).toEqual([path]);
});

test('a failing seed page makes the diff incomplete, but sitemap removals are still confirmed', async () => {
  const diff = await diffMaps(
    buildMap([buildMainSitemap(['/a', '/x'])], { pageLinks: ['/y'] }),
    buildMapOfA(buildErrorTruncation('page_failed')),
  );
  expect([getPaths(diff.removed), getPaths(diff.unconfirmed), diff.complete]).toEqual([
    ['/x'],
    ['/y'],
    false,
  ]);
});

const two = buildMap([buildMainSitemap(['/a']), buildSitemap('/more.xml', ['/x'])]);
const withMore = (overrides) =>
  buildMap([buildMainSitemap(['/a']), buildSitemap('/more.xml', [], overrides)]);
const buildShiftedMap = (overrides) =>
  buildMap(
    buildIndex(buildSitemap('/0.xml', ['/new', '/a']), buildSitemap('/1.xml', [], overrides)),
  );
const search = { selection: { search: 'price' } };

test.for<[string, object, object, string]>([
  ['its sitemap failed', two, withMore({ outcome: 'failed' }), 'could not read'],
  ['its sitemap is missing', two, withMore({ outcome: 'not_found' }), 'more.xml is missing'],
  ['its sitemap is empty', two, withMore({}), 'more.xml is missing, empty'],
  ['its sitemap is no longer declared', two, buildMapOfA(), 'no longer declared'],
  [
    'its sitemap left the index',
    buildMap(buildShards(['/a'], ['/x'])),
    buildMap(buildShards(['/a'])),
    '1.xml',
  ],
  ['the map fell back to a feed', both, buildMap([buildFeed(['/a'])]), 'sitemap.xml is missing'],
  [
    'it may have shifted into a child that is missing',
    buildMap(buildShards(['/a', '/x'], ['/b'])),
    buildShiftedMap({ outcome: 'not_found' }),
    '1.xml',
  ],
  [
    'it may have shifted into a child that is empty',
    buildMap(buildShards(['/a', '/x'], ['/b'])),
    buildShiftedMap({}),
    '1.xml',
  ],
  ['robots.txt failed', both, buildMapOfA(buildErrorTruncation('robots_failed')), 'robots_failed'],
  [
    'limit truncated the map',
    both,
    buildMapOfA({ truncated: true, truncated_by: 'limit' }),
    'truncated',
  ],
  [
    'robots.txt now disallows a URL',
    both,
    buildMapOfA({ diagnostics: [{ code: 'robots_disallowed', count: 1 }] }),
    'dropped more',
  ],
  [
    'it expired from a feed',
    buildMap([buildFeed(['/a', '/x'])]),
    buildMap([buildFeed(['/b', '/a'])]),
    'newest posts',
  ],
  [
    'it expired from a feed that 0.1.0 had read',
    toVersion1(buildMap([buildMainSitemap(['/a']), buildFeed(['/a', '/x'])])),
    buildMap([buildMainSitemap(['/a']), buildFeed(['/b', '/a'])]),
    'newest posts',
  ],
  [
    'it expired from a feed, and a crawl finds no link to it',
    crawl(['/'], {}, [buildFeed(['/a', '/x'])]),
    crawl(['/'], {}, [buildFeed(['/b', '/a'])]),
    'newest posts',
  ],
  [
    'it expired from the feed of an exported run of 0.1.0',
    toVersion1(buildMap([buildMainSitemap(['/a']), buildFeed(['/x'])]), { coverage: 'sitemap' }),
    buildMap([buildMainSitemap(['/a']), buildFeed(['/b'])]),
    'newest posts',
  ],
  [
    'most pages shifted out of its child, which then left the index',
    buildMap(buildShards(['/x', '/a', '/b'], ['/c'])),
    buildMap(buildIndex(buildSitemap('/1.xml', ['/a', '/b', '/c']))),
    '0.xml',
  ],
  [
    'it may have moved into a new child that is empty',
    buildMap(buildShards(['/a', '/x'])),
    buildShiftedMap({}),
    'newly declared',
  ],
  [
    'it left the home page',
    buildMapOfA({ pageLinks: ['/x'] }),
    buildMapOfA(),
    'links to it are removed',
  ],
  [
    'it lost its links in a complete crawl',
    crawl(['/', '/a', '/x']),
    crawl(['/', '/a']),
    'links to it are removed',
  ],
  [
    'its index then needed one child less',
    buildMap(buildShards(['/x', '/a'], ['/b'])),
    buildMap(buildShards(['/a', '/b'])),
    '1.xml',
  ],
  ['the options differ', both, buildMapOfA({ selection: { includePaths: ['a'] } }), 'includePaths'],
  ['the site differs', both, buildMapOfA({ url: 'https://b.example/' }), 'different sites'],
  [
    'only its title had matched the search',
    buildMap([buildMainSitemap(['/a', buildLink('/x', { title: 'Prices' })])], search),
    buildMapOfA(search),
    'title',
  ],
  [
    '0.1.0 had stripped its query',
    toVersion1(both),
    buildMap([buildMainSitemap(['/a', '/x?id=1'])]),
    'another query variant',
  ],
  ['the current file has no metadata', both, { batches: [] }, 'has no source metadata'],
  [
    'the previous file has no metadata',
    { batches: both.batches },
    buildMapOfA(),
    'has no source metadata',
  ],
])('an absence is unconfirmed when %s', async ([, previous, current, reason]) => {
  const diff = await diffMaps(previous, current);
  expect(getPaths(diff.unconfirmed)).toContain('/x');
  expect(diff).toMatchObject({
    removed: [],
    complete: false,
    warning: expect.stringContaining(reason),
  });
});

test('when a path falls to five queries and they are merged, none is removed', async () => {
  const diff = await diffMaps(
    buildMap([buildMainSitemap(['/list', ...buildQueryPaths(6)])]),
    buildMap([buildMainSitemap(['/list'])]),
  );
  expect([diff.removed, getPaths(diff.unconfirmed)]).toEqual([[], buildQueryPaths(6)]);
});

test('a current map of 0.1.0 does not remove a page whose query it stripped', async () => {
  const diff = await diffMaps(
    buildMap([buildMainSitemap(['/?p=1'])]),
    toVersion1(buildMap([buildMainSitemap(['/'])])),
  );
  expect([diff.removed, getPaths(diff.unconfirmed)]).toEqual([[], ['/?p=1']]);
});

test('a CSV row that 0.1.0 parsed as one URL is not removed when it is parsed correctly', async () => {
  const diff = await diffMaps(
    toVersion1(buildMap([buildMainSitemap(['/a,2026-01-01'])])),
    buildMapOfA(),
  );
  expect(diff).toMatchObject({ removed: [], unconfirmed: [buildLink('/a,2026-01-01')] });
});

test('an inventory page is removed only if the current map read the inventory completely', async () => {
  const buildInventoryMap = (paths, metadata = {}) =>
    buildMap([], {
      pageLinks: paths.map((path) => buildLink(path, { source: 'inventory' })),
      coverage: 'inventory',
      complete: true,
      ...metadata,
    });
  const previous = buildInventoryMap(['/a', '/x']);
  expect(getPaths((await diffMaps(previous, buildInventoryMap(['/a']))).removed)).toEqual(['/x']);
  for (const current of [buildInventoryMap(['/a'], { complete: false }), buildMapOfA()]) {
    expect(getPaths((await diffMaps(previous, current)).unconfirmed)).toEqual(['/x']);
  }
});

test('a soft 404 is removed', async () => {
  const softError = buildLink('/x', { status_code: 200, soft_404: true });
  const diff = await diffMaps(both, buildMap([buildMainSitemap(['/a', softError])]));
  expect(getPaths(diff.removed)).toEqual(['/x']);
});
