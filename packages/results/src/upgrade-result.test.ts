import { RESULT_SCHEMA_VERSION } from '@mapmill/contracts';
import { expect, test } from 'vitest';
import { upgradeResult } from './upgrade-result.ts';

const sitemap = { url: 'https://a.example/s.xml', parent: null, entries: 2, outcome: 'read' };
const version1 = { truncated: false, sitemap_details: [{ ...sitemap, format: 'urlset' }] };

test.for([
  ['a saved map', {}],
  ['a migrated run', { coverage: 'sitemap', complete: true }],
  ['a batch baseline', { selection: { search: 'tea' } }],
])('upgrades %s of version 1, and records its limitations', ([, fields]) => {
  expect(upgradeResult({ ...version1, ...fields }, { search: 'tea' })).toMatchObject({
    schema_version: RESULT_SCHEMA_VERSION,
    coverage: 'sitemap',
    complete: true,
    selection: { search: 'tea' },
    limitations: expect.arrayContaining(['feed_entries_unmarked', 'queries_stripped']),
  });
});

test('keeps the fields of version 2', () => {
  const stored = { ...version1, coverage: null, complete: false, selection: {} };
  expect(upgradeResult(stored)).toEqual({
    ...stored,
    schema_version: RESULT_SCHEMA_VERSION,
    limitations: ['fewer_sources', 'text_only_fingerprints'],
  });
});

test("returns an upgraded result, or another tool's, unchanged", () => {
  for (const result of [upgradeResult(version1), { url: 'https://a.example/' }]) {
    expect(upgradeResult(result)).toBe(result);
  }
});
