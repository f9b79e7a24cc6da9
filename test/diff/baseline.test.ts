import { MAX_REVERIFIED_PAGES, MAX_VERIFIED_PAGES } from '@mapmill/contracts';
import {
  advanceBaseline,
  diffMaps,
  isExistingPage,
  loadBaseline,
  matchBaseline,
  planVerification,
  toStoredBaseline,
  verifyPages,
} from '@mapmill/results';
import { expect, test } from 'vitest';
import { buildLink, buildMap, getPaths, buildSitemap, SITE } from './maps.ts';

const buildMainSitemap = (...pages) => buildSitemap('/sitemap.xml', pages);
const buildSecondSitemap = (...pages) => buildSitemap('/more.xml', pages);
const buildListing = (...pages) => buildMap([buildMainSitemap(...pages)]);
const buildDatedLink = (path, lastmod) => buildLink(path, { lastmod });
const listPaths = (count) => Array.from({ length: count }, (_, index) => `/p${index}`);
const GONE = { status_code: 404 };
const redirectTo = (path) => ({
  status_code: 301,
  final_status_code: 200,
  redirects_to: SITE + path,
});
const withFailedSitemap = (...pages) =>
  buildMap([buildMainSitemap(...pages), buildSitemap('/more.xml', [], { outcome: 'failed' })], {
    truncated: true,
    truncated_by: 'error',
  });

/**
 * Compares each map with the baseline. `responses` of a map has the response for each path, which
 * defaults to `*` and then to HTTP 200. A report looks like "+/new -/old ~/edited =/unlisted ?/unknown".
 */
async function runSeries(maps, stored = []) {
  const steps = [];
  for (const [index, { links, responses = {}, ...metadata }] of maps.entries()) {
    const now = new Date(Date.UTC(2026, 0, 1 + index));
    const checkPages = links.some((link) => link.status_code);
    const match = await matchBaseline(loadBaseline(stored), { metadata, links, checkPages });
    const plan = planVerification(match, now);
    const verdicts = await verifyPages(plan, async (urls) =>
      urls.map((url) => ({
        url,
        ...(responses[url.slice(SITE.length)] ?? responses['*'] ?? { status_code: 200 }),
      })),
    );
    const update = await advanceBaseline(match, verdicts, now);
    stored = JSON.parse(JSON.stringify(toStoredBaseline(update.baseline)));
    const { added, removed, changed, unlisted, unconfirmed } = update.changes;
    const marked = Object.entries({
      '+': added,
      '-': removed,
      '~': changed,
      '=': unlisted,
      '?': unconfirmed,
    });
    const report = marked
      .flatMap(([mark, list]) => getPaths(list).map((path) => mark + path))
      .join(' ');
    steps.push({
      ...update,
      report,
      plan,
      paths: getPaths(update.baseline.pages.filter(isExistingPage)),
    });
  }
  return { steps, last: steps.at(-1), reports: steps.map(({ report }) => report) };
}

test.for([
  ['404', GONE, '-/x', {}],
  ['410', { status_code: 410 }, '-/x', {}],
  ['a soft 404', { status_code: 200, soft_404: true }, '-/x', {}],
  ['a redirect to another page', redirectTo('/a'), '-/x', { moved_to: `${SITE}/a` }],
  ['a redirect to an unlisted page', redirectTo('/y'), '+/y -/x', { moved_to: `${SITE}/y` }],
  [
    'a redirect to a 404',
    { ...redirectTo('/y'), final_status_code: 404 },
    '-/x',
    { moved_to: undefined },
  ],
  ['a redirect to its own variant', redirectTo('/x/'), '=/x', {}],
  ['200', { status_code: 200 }, '=/x', {}],
  ['500', { status_code: 500 }, '?/x', { reason: 'error_status' }],
  [
    'a redirect loop',
    { ...redirectTo('/y'), final_status_code: 301 },
    '?/x',
    { reason: 'error_status' },
  ],
  ['a bot check', { status_code: 404, blocked: true }, '?/x', { reason: 'blocked' }],
  ['no response', { error: 'it timed out' }, '?/x', { reason: 'request_failed' }],
  ['a robots.txt rule', { outcome: 'disallowed' }, '?/x', { reason: 'robots_disallowed' }],
  ['no time left', { outcome: 'unchecked' }, '?/x', { reason: 'not_requested' }],
])('classifies an absent page whose request ends with %s', async ([, response, report, fields]) => {
  const { last } = await runSeries([
    buildListing('/a', '/x'),
    { ...buildListing('/a'), responses: { '/x': response } },
  ]);
  expect(last.report).toBe(report);
  const { removed, unlisted, unconfirmed } = last.changes;
  expect([...removed, ...unlisted, ...unconfirmed]).toMatchObject([fields]);
});

test.for([GONE, redirectTo('/login')])(
  'removes nothing while listed pages also respond with %o',
  async (response) => {
    const { reports, steps } = await runSeries([
      buildListing('/a', '/x'),
      { ...buildListing('/a'), responses: { '*': response } },
      { ...buildListing('/a'), responses: { '/x': GONE } },
    ]);
    expect(reports).toEqual(['', '?/x', '-/x']);
    expect(steps[1].changes.unconfirmed).toMatchObject([{ reason: 'site_failing' }]);
  },
);

test('removes nothing if only the seed page responds, and the sitemap is missing too', async () => {
  const responses = { '/': { status_code: 200 }, '*': GONE };
  const { last } = await runSeries([
    buildListing('/a', '/b', '/c'),
    { ...buildMap([]), responses },
  ]);
  expect(last.report).toBe('?/a ?/b ?/c');
});

test('an unlisted page is reported once, and its later edit and removal are reported', async () => {
  const respond = (response) => ({ ...buildListing('/a'), responses: { '/x': response } });
  const [first, second] = ['2:a', '2:b'].map((fingerprint) =>
    respond({ status_code: 200, fingerprint }),
  );
  const { reports } = await runSeries([
    buildListing('/a', '/x'),
    first,
    first,
    second,
    respond(GONE),
    buildListing('/a'),
  ]);
  expect(reports).toEqual(['', '=/x', '', '~/x', '-/x', '']);
});

test('a rendered page that is unlisted and listed again has not changed', async () => {
  const metadata = { diagnostics: [{ code: 'browser_used' }] };
  const [a, x] = ['/a', '/x'].map((path) =>
    buildLink(path, { status_code: 200, fingerprint: '2:text' }),
  );
  const listed = buildMap([buildMainSitemap(a, x)], metadata);
  const responses = { '/x': { status_code: 200, fingerprint: '2:shell' } };
  const { reports } = await runSeries([
    listed,
    { ...buildMap([buildMainSitemap(a)], metadata), responses },
    listed,
  ]);
  expect(reports).toEqual(['', '=/x', '']);
});

test('requests a limited number of pages in each check, starting with those that waited longest', async () => {
  const paths = listPaths(MAX_VERIFIED_PAGES + 5);
  const shorter = buildListing('/a');
  const { steps } = await runSeries([buildListing('/a', ...paths), shorter, shorter, shorter]);
  const requested = steps.map(({ plan }) => plan.urls.map((url) => url.slice(SITE.length)));
  expect(requested[1]).toEqual(paths.slice(0, MAX_VERIFIED_PAGES));
  expect(requested[2]).toEqual([...paths.slice(-5), ...paths.slice(0, MAX_REVERIFIED_PAGES)]);
  expect(requested[3]).toEqual(paths.slice(MAX_REVERIFIED_PAGES, 2 * MAX_REVERIFIED_PAGES));
  expect(steps.map(({ changes }) => changes.unconfirmed.length)).toEqual([0, 5, 0, 0]);
});

test('one failure of a sitemap confirms its deleted pages, and neither unlists the others nor hides an edit', async () => {
  const buildSite = (lastmod, ...more) =>
    buildMap([
      buildMainSitemap('/a'),
      buildSecondSitemap(buildDatedLink('/edited', lastmod), ...more),
    ]);
  const { reports } = await runSeries([
    buildSite('2026-01-01', '/gone'),
    { ...withFailedSitemap('/a'), responses: { '/gone': GONE } },
    buildSite('2026-02-02', '/new'),
    withFailedSitemap('/a'),
    withFailedSitemap('/a'),
  ]);
  expect(reports).toEqual([
    '',
    '-/gone ?/edited',
    '+/new ~/edited',
    '?/edited ?/new',
    '=/edited =/new',
  ]);
});

test('with checkPages, reports each change of a listed page once, with its reason', async () => {
  const ok = (fingerprint, more) => ({ status_code: 200, fingerprint, ...more });
  const series = [
    [ok('a'), ''],
    [{ status_code: 503 }, ''],
    [ok('b'), '~/x content'],
    [ok('b', { noindex: true }), '~/x status'],
    [{ status_code: 500 }, '~/x status'],
    [{ status_code: 500 }, ''],
    [GONE, '-/x'],
    [{ status_code: 503 }, ''],
    [ok('b'), '+/x'],
    [redirectTo('/a'), '-/x'],
    [redirectTo('/a'), ''],
  ];
  const { steps } = await runSeries(
    series.map(([response]) => buildListing(buildLink('/a', ok('a')), buildLink('/x', response))),
  );
  expect(
    steps.map(({ report, changes }) =>
      [report, ...changes.changed.map(({ reason }) => reason)].join(' '),
    ),
  ).toEqual(series.map(([, report]) => report));
});

test('warns and names checkPages when nearly every lastmod moved', async () => {
  const buildDatedListing = (lastmod) =>
    buildListing(...listPaths(10).map((path) => buildDatedLink(path, lastmod)));
  const { last } = await runSeries(['2026-01-01', '2026-02-02'].map(buildDatedListing));
  expect(last.warning).toContain('checkPages');
});

test.for([
  [
    'was truncated by limit',
    buildMap([buildMainSitemap('/a')], { truncated: true, truncated_by: 'limit' }),
  ],
  ['used only the seed page', buildMap([], { pageLinks: ['/a'] })],
  ['used only a feed', buildMap([buildSitemap('/feed', ['/a'], { format: 'rss' })])],
  ['could not read a sitemap', withFailedSitemap('/a')],
])('after a first map that %s, only later pages are added', async ([, first]) => {
  const buildSite = (...pages) => buildMap([buildMainSitemap('/a'), buildSecondSitemap(...pages)]);
  const { reports, steps } = await runSeries([first, buildSite('/b'), buildSite('/b', '/c')]);
  expect([reports, steps[1].baselined]).toEqual([['', '', '+/c'], 1]);
});

test('a site that never has a complete map reports its new pages', async () => {
  const buildFeed = (...pages) => buildMap([buildSitemap('/feed', pages, { format: 'rss' })]);
  expect(
    (await runSeries([buildFeed('/1'), buildFeed('/2'), buildFeed('/1', '/2')])).reports,
  ).toEqual(['', '+/2 =/1', '']);
  expect(
    (await runSeries([withFailedSitemap('/a'), withFailedSitemap('/a', '/b')])).last.report,
  ).toBe('+/b');
});

test('after an edit of the options, reports only the changes that both configurations select', async () => {
  const buildSelection = (excluded, ...pages) =>
    buildMap([buildMainSitemap(...pages)], { selection: { excludePaths: [excluded] } });
  const { last } = await runSeries([
    buildSelection('^/shop', '/a', '/blog/1', '/deleted'),
    { ...buildSelection('^/blog', '/a', '/shop/1', '/new'), responses: { '/deleted': GONE } },
  ]);
  expect(last).toMatchObject({
    report: '+/new -/deleted',
    baselined: 2,
    paths: ['/a', '/shop/1', '/new'],
  });
});

/** The baseline that version 0.2.0 stored for `map`. */
const toVersion2 = ({ links, batches: _batches, schema_version: _version, ...facts }) => [
  { facts, links },
];

test('pages from sources that version 0.2.0 did not read are not added', async () => {
  const blogSitemap = buildSitemap('', [{ url: 'https://blog.a.example/1', source: 'sitemap' }], {
    url: 'https://blog.a.example/sitemap.xml',
  });
  const english = buildLink('/a', { lang: 'en' });
  const buildCurrentMap = (...paths) =>
    buildMap(
      [buildMainSitemap(english, buildLink('/de/a', { lang: 'de' }), ...paths), blogSitemap],
      { pageLinks: [buildLink('/manual', { source: 'inventory' })] },
    );
  const { reports } = await runSeries(
    [
      buildMap([buildMainSitemap('/a')], { truncated: true, truncated_by: 'timeout' }),
      buildCurrentMap('/new'),
      buildCurrentMap('/new', buildLink('/fr/a', { lang: 'fr' })),
    ],
    toVersion2(buildListing('/a')),
  );
  expect(reports).toEqual(['', '+/new', '+/fr/a']);
});

test('duplicates and soft 404s that version 0.2.0 listed are not changes', async () => {
  const crawl = (...pageLinks) => buildMap([], { pageLinks, follows: true });
  const responses = { '/soft': { status_code: 200, soft_404: true }, '/gone': GONE };
  const current = { ...crawl('/', '/a'), responses };
  const { reports } = await runSeries(
    [current, current],
    toVersion2(crawl('/', '/a', '/A', '/soft', '/gone')),
  );
  expect(reports).toEqual(['-/gone', '']);
});

test('a change of the fingerprint algorithm is not a changed page', async () => {
  const [old, ...maps] = ['old', '2:a', '2:b'].map((fingerprint) =>
    buildListing(buildLink('/a', { status_code: 200, fingerprint })),
  );
  expect((await runSeries(maps, toVersion2(old))).reports).toEqual(['', '~/a']);
  expect(await diffMaps({ batches: old.batches }, maps[0])).toMatchObject({ changed: [] });
});
