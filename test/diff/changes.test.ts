import { diffMaps } from '@mapmill/results';
import { expect, test } from 'vitest';
import { buildLink, buildMap, getPaths, buildSitemap } from './maps.ts';

const buildCompleteMap = (...links) => buildMap([buildSitemap('/sitemap.xml', links)]);
const buildDatedMap = (lastmod, fingerprints = []) =>
  buildCompleteMap(
    ...['/a', '/b', '/c'].map((path, n) =>
      buildLink(path, { lastmod, fingerprint: fingerprints[n] }),
    ),
  );

test('two maps of 100,000 links give exactly what was added, removed and changed', async () => {
  const listPageNumbers = (first) => Array.from({ length: 100_000 }, (_, index) => first + index);
  const previous = listPageNumbers(0).map((page) =>
    buildLink(`/${page}`, { lastmod: '2026-01-01' }),
  );
  const current = listPageNumbers(500).map((page) =>
    buildLink(`/${page}`, { lastmod: page % 1000 ? '2026-01-01' : '2026-02-02' }),
  );
  const diff = await diffMaps(buildMap([buildSitemap('/sitemap.xml', previous)]), {
    ...buildMap([buildSitemap('/sitemap.xml', current)]),
    batches: [current.slice(0, 7), current.slice(7)],
  });

  expect(diff).toEqual({
    added: current.slice(-500),
    removed: previous.slice(0, 500),
    changed: Array.from({ length: 99 }, (_, index) => ({
      ...buildLink(`/${(index + 1) * 1000}`, { lastmod: '2026-02-02' }),
      reason: 'lastmod',
      previous_lastmod: '2026-01-01',
    })),
    unconfirmed: [],
    complete: true,
  });
});

test('a URL variant or duplicate of a page is not a change', async () => {
  const variant = { url: 'http://www.a.example/x%c3%a9/', source: 'page' };
  const diff = await diffMaps(
    buildCompleteMap(buildLink('/x%C3%A9')),
    buildCompleteMap(variant, buildLink('/x%C3%A9')),
  );
  expect(diff).toMatchObject({ added: [], removed: [], changed: [], complete: true });
});

test.for([
  ['2026-01-01', '2026-01-01T00:00:00Z', 0],
  ['2026-01-01T12:00:00+02:00', '2026-01-01T10:00:00.000Z', 0],
  ['2026-01-01T10:00:00', '2026-01-01T10:00:00Z', 0],
  ['2026-01-01T10:00:00Z', '2026-01-01T10:00:01Z', 1],
  ['draft 1', 'final 1', 1],
  [undefined, '2026-01-01', 1],
])('lastmod %s and then %s is %i change', async ([before, after, count]) => {
  const [previous, current] = [before, after].map((lastmod) =>
    buildCompleteMap(buildLink('/', { lastmod })),
  );
  expect((await diffMaps(previous, current)).changed).toHaveLength(count);
});

test('a different source is not a change', async () => {
  const current = buildMap([], {
    pageLinks: ['/a', buildLink('/b', { source: 'feed', lastmod: '2020-01-01' })],
  });
  expect((await diffMaps(buildDatedMap('2026-01-01'), current)).changed).toEqual([]);
});

test.for([
  ['a rebuild moved every date', '2026-01-01', '2026-02-02', 'moved together', 3],
  ['there are no dates', undefined, undefined, 'No lastmod dates', 0],
])(
  'when %s, fingerprints detect the edit, and a diff without them has a warning',
  async ([, before, after, expectedText, count]) => {
    const checked = await diffMaps(
      buildDatedMap(before, ['a', 'b', 'c']),
      buildDatedMap(after, ['a', 'B', 'c']),
    );
    expect([getPaths(checked.changed), checked.warning]).toEqual([['/b'], undefined]);

    const unchecked = await diffMaps(buildDatedMap(before), buildDatedMap(after, ['a', 'B', 'c']));
    expect(unchecked).toMatchObject({
      complete: true,
      warning: expect.stringContaining(expectedText),
    });
    expect(unchecked.changed).toHaveLength(count);
  },
);

test('a new redirect is a change, and a transient error is not', async () => {
  const buildCheckedMap = (...fields) =>
    buildCompleteMap(...fields.map((overrides, n) => buildLink(`/${n}`, overrides)));
  const ok = { status_code: 200, fingerprint: 'a' };
  const moved = { status_code: 301, redirects_to: 'https://a.example/elsewhere' };
  const diff = await diffMaps(
    buildCheckedMap(ok, ok),
    buildCheckedMap(moved, { status_code: 503 }),
  );
  expect(getPaths(diff.changed)).toEqual(['/0']);
});

test('a diff of two audits reports the current status, and no removal of an unchecked page', async () => {
  const buildAudit = (...fields) =>
    buildCompleteMap(...fields.map((overrides, n) => buildLink(`/${n}`, overrides)));
  const ok = { status_code: 200, fingerprint: 'a' };
  const diff = await diffMaps(
    buildAudit(ok, ok, ok, {}),
    buildAudit(
      { status_code: 404 },
      { ...ok, noindex: true },
      { status_code: 500 },
      { status_code: 404 },
    ),
  );
  expect(diff).toMatchObject({
    removed: [buildLink('/0', { status_code: 404 })],
    changed: [
      buildLink('/1', { reason: 'status', noindex: true }),
      buildLink('/2', { reason: 'status', status_code: 500 }),
    ],
    unconfirmed: [buildLink('/3', { status_code: 404 })],
  });
});

test('an entry is removed once when it returns 404, and added when it returns 200 again', async () => {
  const [alive, dead] = [200, 404].map((status_code) =>
    buildCompleteMap(buildLink('/a', { status_code })),
  );
  const nothing = { added: [], removed: [], changed: [], unconfirmed: [] };
  expect(await diffMaps(alive, dead)).toMatchObject({ ...nothing, removed: dead.links });
  expect(await diffMaps(dead, dead)).toMatchObject(nothing);
  expect(await diffMaps(dead, alive)).toMatchObject({ ...nothing, added: alive.links });
});

test.for([
  [true, false, 'may have existed before'],
  [false, true, 'may lack additions'],
  [undefined, false, 'has no `truncated` field'],
])('truncated %s and %s is not complete', async ([previous, current, expectedText]) => {
  const diff = await diffMaps(
    { ...buildCompleteMap(), truncated: previous },
    { ...buildCompleteMap(), truncated: current },
  );
  expect(diff).toMatchObject({ complete: false, warning: expect.stringContaining(expectedText) });
});

test('maps with complete: true confirm a removal without sitemap_details', async () => {
  const buildSide = (...paths) => ({
    complete: true,
    coverage: 'sitemap',
    truncated: false,
    batches: [paths.map((path) => ({ url: `https://a.example${path}`, source: 'sitemap' }))],
  });
  expect(await diffMaps(buildSide('/a', '/b'), buildSide('/a'))).toMatchObject({
    removed: [{ url: 'https://a.example/b' }],
    complete: true,
  });
});
