import { auditMap } from '@mapmill/results';
import { expect, test } from 'vitest';
import { buildLink, buildMap, getPaths, SITE, buildSitemap } from '../diff/maps.ts';

const buildCheckedLink = (path, overrides = {}) =>
  buildLink(path, { status_code: 200, ...overrides });
const buildPageLink = (path, overrides = {}) =>
  buildCheckedLink(path, { source: 'page', ...overrides });
const buildMainSitemap = (overrides = {}) =>
  buildSitemap('/sitemap.xml', [buildCheckedLink('/'), buildCheckedLink('/orphan')], overrides);
const evidence = {
  broken_links: [],
  redirect_chains: [],
  unlinked: [`${SITE}/`, `${SITE}/orphan`],
  disallowed: [],
  repeated: [],
  breaches: [],
};
const selection = { followLinks: 'always', checkPages: true };

async function audit(documents, metadata = {}) {
  const result = await auditMap(
    buildMap(documents, {
      follows: true,
      selection,
      evidence,
      pageLinks: [buildPageLink('/unlisted')],
      ...metadata,
    }),
  );
  return {
    ...result,
    found: Object.fromEntries(result.findings.map(({ kind, urls }) => [kind, getPaths(urls)])),
    reasons: Object.fromEntries(result.withheld.map(({ kind, reason }) => [kind, reason])),
  };
}

test('the seed is not an orphan, and findings are sorted by severity', async () => {
  const { found, findings, complete } = await audit([buildMainSitemap({ entries: 50_001 })]);
  expect(found).toMatchObject({ orphan: ['/orphan'], missing_from_sitemap: ['/unlisted'] });
  expect([findings[0].kind, complete]).toEqual(['too_many_entries', true]);
});

test.for([
  ['too_many_entries', 'entries', 50_000],
  ['sitemap_too_large', 'bytes', 52_428_800],
])('%s is reported only above the limit', async ([kind, field, limit]) => {
  expect((await audit([buildMainSitemap({ [field]: limit })])).found[kind]).toBeUndefined();
  expect((await audit([buildMainSitemap({ [field]: limit + 1 })])).found[kind]).toEqual([
    '/sitemap.xml',
  ]);
});

test('only what a search engine would index is missing from the sitemap', async () => {
  const pageLinks = [
    buildPageLink('/guide.pdf', { content_type: 'application/pdf' }),
    buildPageLink('/docs', { status_code: 301, redirects_to: `${SITE}/docs/` }),
    buildPageLink('/code.py', { content_type: 'text/x-python' }),
    buildPageLink('/blog/page/2/'),
    buildPageLink('/?cat=1&paged=2'),
    buildPageLink('/#/about'),
    buildPageLink('', { url: 'https://blog.a.example/post' }),
    buildPageLink('/dead', { status_code: 404 }),
    buildPageLink('/unchecked', { status_code: undefined }),
  ];
  expect((await audit([buildMainSitemap()], { pageLinks })).found.missing_from_sitemap).toEqual([
    '/guide.pdf',
    '/docs',
  ]);
});

test('an entry without a response is dead, and one with status 429 is unchecked', async () => {
  const entries = [
    buildLink('/silent', { error: 'timeout' }),
    buildCheckedLink('/busy', { status_code: 429 }),
  ];
  const { found, complete, warning } = await audit([buildSitemap('/sitemap.xml', entries)]);
  expect([found.dead_entry, complete]).toEqual([['/silent'], false]);
  expect(warning).toContain('1 sitemap entry was not checked');
});

test.for<[string, object[], object, string[], string]>([
  [
    'a sitemap failed',
    [buildMainSitemap(), buildSitemap('/more.xml', [], { outcome: 'failed' })],
    {},
    ['missing_from_sitemap', 'orphan'],
    'more.xml',
  ],
  [
    'the seed is one sitemap of several',
    [buildMainSitemap({ url: `${SITE}/posts.xml` })],
    { url: `${SITE}/posts.xml` },
    ['missing_from_sitemap'],
    'Only one',
  ],
  [
    'the map is incomplete',
    [buildMainSitemap()],
    { complete: false },
    ['orphan'],
    'Not every link',
  ],
  [
    'paths were excluded',
    [buildMainSitemap()],
    { selection: { ...selection, excludePaths: ['x'] } },
    ['orphan'],
    'excludePaths',
  ],
  [
    'the seed page is missing',
    [buildMainSitemap()],
    { page_status_code: 404 },
    ['orphan'],
    'seed page',
  ],
])(
  'when %s, findings that require a complete map are withheld',
  async ([, documents, metadata, kinds, expectedText]) => {
    const { found, reasons, complete } = await audit(documents, metadata);
    expect(reasons).toEqual(
      Object.fromEntries(kinds.map((kind) => [kind, expect.stringContaining(expectedText)])),
    );
    expect([kinds.filter((kind) => kind in found), complete]).toEqual([[], false]);
  },
);

test('the audit of a default map is incomplete', async () => {
  const { findings, withheld, complete } = await auditMap(
    buildMap([buildSitemap('/sitemap.xml', ['/a'])]),
  );
  expect([findings, complete]).toEqual([[], false]);
  expect(withheld).toContainEqual(
    expect.objectContaining({ kind: 'dead_entry', reason: 'It needs a map with checkPages.' }),
  );
});
