import {
  DEFAULT_SERVER_LIMITS,
  emptyReasonSchema,
  getSelection,
  mergeConfig,
  runConfigSchema,
} from '@mapmill/contracts';
import { expect, test } from 'vitest';
import { getAdvice } from './get-advice.ts';

const schema = runConfigSchema(DEFAULT_SERVER_LIMITS);

function getAdviceFor({ codes = [], ...result }, config = {}) {
  const diagnostics = codes.map((code) => ({ code }));
  const options = { config: schema.parse(config), limits: DEFAULT_SERVER_LIMITS };
  return getAdvice({ diagnostics, ...result }, options);
}

test.each([
  ['limit', { limit: 5000 }, { limit: 100_000 }],
  ['timeout', { timeout: 1000 }, { timeout: 150_000 }],
  ['sitemaps', { maxSitemaps: 2 }, { maxSitemaps: 10_000 }],
  ['pages', { maxPages: 2 }, { maxPages: 100_000 }],
  ['bytes', { maxSitemapBytes: 2 }, { maxSitemapBytes: 104_857_600 }],
])(
  'truncation by %s suggests a higher value, up to the server maximum',
  (cause, config, raised) => {
    expect(getAdviceFor({ truncated_by: cause }, config).step.change).toEqual(raised);

    const atMaximum = getAdviceFor({ truncated_by: cause }, raised);
    expect(atMaximum.step).toBeUndefined();
    expect(atMaximum.remedy).toMatch(/the allowed maximum/);
  },
);

const DENIED_SITEMAP = {
  codes: ['sitemap_failed'],
  sitemap_details: [{ outcome: 'failed', status_code: 403 }],
};

test('every step yields a valid config that differs from the original', () => {
  const results = [
    ...emptyReasonSchema.options.map((reason) => ({ reason })),
    ...['limit', 'timeout', 'sitemaps', 'bytes', 'pages', 'depth', 'error'].map((cause) => ({
      truncated_by: cause,
    })),
    ...['page', 'feed', 'inventory', 'sitemap', 'links'].map((coverage) => ({ coverage })),
  ].flatMap((result) => [result, { ...result, ...DENIED_SITEMAP }]);
  const configs = [
    {},
    { sitemapMode: 'only' },
    { followLinks: 'always' },
    { language: 'de' },
    { sitemap: 'https://example.com/a.xml' },
  ];
  for (const options of configs) {
    // `search_no_match`, `robots_disallowed` and `depth` occur only with these options.
    const config = schema.parse({ search: 'x', respectRobotsTxt: true, maxDepth: 1, ...options });
    for (const { step } of results.map((result) => getAdviceFor(result, config))) {
      if (step) expect(schema.parse({ ...config, ...step.change }), step.label).not.toEqual(config);
    }
  }
});

test.each([
  { includePaths: ['^/a'] },
  { excludePaths: ['.'] },
  { modifiedSince: '2026-01-01' },
  { language: 'de' },
  { filterByPath: true },
  { includeSubdomains: false },
])('filtered_out suggests removing %j', (filter) => {
  const { change } = getAdviceFor({ reason: 'filtered_out' }, filter).step;
  expect(getSelection(schema.parse({ ...filter, ...change }))).toEqual({});
});

test('a sitemap that responds 403 is reported with its status, and suggests following links', () => {
  expect(getAdviceFor({ truncated_by: 'error', ...DENIED_SITEMAP })).toMatchObject({
    title: 'The site denied access to a sitemap (HTTP 403)',
    step: { change: { followLinks: 'always' } },
  });
});

test.each([
  { reason: 'filtered_out', codes: ['entries_off_site'] },
  { reason: 'page_error', codes: ['page_not_found'] },
  { reason: 'no_links_on_page', codes: ['browser_unavailable'] },
  { reason: 'no_links_on_page', codes: ['browser_used'] },
  { truncated_by: 'bytes', codes: ['page_too_large'] },
  { truncated_by: 'error', codes: ['sitemap_failed', 'page_blocked'] },
])('suggests no step for %j, which no single option change resolves', (result) => {
  expect(getAdviceFor(result, { maxSitemapBytes: 2 }).step).toBeUndefined();
});

test('sitemaps_too_deep does not suggest a higher maxSitemaps', () => {
  const { step } = getAdviceFor({ truncated_by: 'sitemaps', codes: ['sitemaps_too_deep'] });
  expect(step.label).toBe('Follow links');
});

test('no_links_on_page suggests each untried source in order', () => {
  const getSuggestedChange = (config) =>
    getAdviceFor({ reason: 'no_links_on_page' }, config).step?.change;
  expect(getSuggestedChange({ sitemapMode: 'skip' })).toEqual({ sitemapMode: 'include' });
  expect(getSuggestedChange({})).toEqual({ browserMode: 'always' });
  expect(getSuggestedChange({ browserMode: 'always' })).toBeUndefined();
});

test.each(['page', 'feed'])(
  'coverage %s suggests followLinks with respectRobotsTxt',
  (coverage) => {
    const config = schema.parse({ sitemapMode: 'only' });
    const { change } = getAdviceFor({ coverage }, config).step;
    expect(schema.parse(mergeConfig(config, change, DEFAULT_SERVER_LIMITS))).toEqual(
      schema.parse({ followLinks: 'always' }),
    );
  },
);

test('an oversized seed page is not reported as an oversized sitemap', () => {
  for (const reason of [null, 'no_links_on_page']) {
    const advice = getAdviceFor({ reason, truncated_by: 'bytes', codes: ['page_too_large'] });
    expect(advice.title).toBe('A page is too large');
  }
});

test.each([
  ['sitemap', 'sitemap_incomplete'],
  ['inventory', 'inventory_incomplete'],
])('coverage %s with %s suggests following links', (coverage, code) => {
  expect(getAdviceFor({ coverage, codes: [code] })).toMatchObject({
    code,
    step: { change: { followLinks: 'always' } },
  });
});

test.each(['browser_unavailable', 'browser_failed', 'pages_need_browser'])(
  'never suggests followLinks with %s',
  (code) => {
    const results = [
      { coverage: 'page', codes: [code, 'coverage_limited'] },
      { coverage: 'sitemap', codes: [code, 'sitemap_incomplete'] },
      { reason: 'no_links_on_page', codes: [code] },
      { reason: 'sitemap_no_entries', codes: [code] },
      { truncated_by: 'error', codes: [code, 'sitemap_failed'] },
    ];
    for (const result of results) {
      expect(JSON.stringify(getAdviceFor(result))).not.toContain('followLinks');
    }
  },
);

test('a complete map has no advice', () => {
  expect(getAdviceFor({ complete: true, codes: ['pages_duplicate'] })).toBeUndefined();
});
