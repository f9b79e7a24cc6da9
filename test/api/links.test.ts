import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { API_KEY, startServer } from '../support/server.ts';
import {
  buildHtmlPage,
  buildPageUrls,
  buildSitemapIndex,
  buildSiteWithSitemap,
  startSite,
  buildUrlset,
} from '../support/site.ts';
import { expectError, startListedSite, getUrls } from './support.ts';

const COUNT = 21_000;

let server, site, api, run, urls;

beforeAll(async () => {
  site = await startListedSite(COUNT);
  server = await startServer({ MAPMILL_MAX_LIMIT: '600000' });
  api = server.api;
  run = await api.map(site.origin, { limit: 100_000 });
  urls = buildPageUrls(site.origin, COUNT);
});

afterAll(() => Promise.all([server.stop(), site.close()]));

async function startChangingSite(entries) {
  const changing = await startSite((origin) => buildSiteWithSitemap(origin, buildUrlset([])));
  onTestFinished(changing.close);
  const publish = (list) => (changing.routes['/sitemap.xml'] = buildUrlset(list));
  publish(entries);
  return { origin: changing.origin, routes: changing.routes, publish };
}

test('a result stored in many chunks is returned complete and in order', () => {
  expect(getUrls(run.result_data.links)).toEqual(urls);
});

test('GET /runs/{id}/links returns the slice that offset and limit select', async () => {
  const edges = [
    [0, 2000],
    [1999, 2],
    [2000, 1],
    [COUNT - 1, 5],
    [COUNT, 5],
    [2 ** 40, 1],
  ];
  const ranges = fc.tuple(fc.nat(COUNT + 10), fc.integer({ min: 1, max: COUNT }));
  for (const [offset, limit] of [
    ...edges,
    ...(await fc.sample(ranges, { seed: 7, numRuns: 15 })),
  ]) {
    const { body } = await api.get(`/runs/${run.id}/links?offset=${offset}&limit=${limit}`);
    expect({ ...body, links: body.links.map((link) => link.url) }).toEqual({
      links: urls.slice(offset, offset + limit),
      offset,
      limit,
      total: COUNT,
    });
  }
});

test('every export format contains every link', async () => {
  const download = (format) => api.get(`/runs/${run.id}/export?format=${format}`);
  const downloadLines = async (format) => (await download(format)).text.trimEnd().split('\n');

  expect((await download('json')).body).toEqual(run.result_data);
  expect((await downloadLines('ndjson')).map((line) => JSON.parse(line))).toEqual(
    run.result_data.links,
  );
  expect(await downloadLines('txt')).toEqual(urls);
  expect((await downloadLines('csv')).map((line) => line.split(',')[0])).toEqual(['url', ...urls]);
  expect((await download('csv')).headers.get('content-disposition')).toMatch(
    /^attachment.*\.csv"?$/,
  );
});

test('an export reports truncation in X-Truncated', async () => {
  const { id } = await api.map(site.origin, { limit: 2 });
  const { headers } = await api.get(`/runs/${id}/export?format=txt`);
  expect([headers.get('x-total-count'), headers.get('x-truncated')]).toEqual(['2', 'true']);
});

test('an empty result is an empty list in every form', async () => {
  const { id, result_data } = await api.map(site.origin, { search: 'absent' });
  expect(result_data).toMatchObject({ links: [], total: 0, reason: 'search_no_match' });
  expect((await api.get(`/runs/${id}/links`)).body.links).toEqual([]);
  expect((await api.get(`/runs/${id}/export?format=txt`)).text).toBe('');
});

test("a site's title stays text in JSON, and cannot become a formula in CSV", async () => {
  const { origin, routes } = await startChangingSite([]);
  routes['/'] = buildHtmlPage('<a href="/a">=1+1 "é",\\n</a>');
  const { id, result_data } = await api.map(origin);
  expect(result_data.links[0].title).toBe('=1+1 "é",\\n');
  expect((await api.get(`/runs/${id}/export?format=csv`)).text).toContain(`"'=1+1 ""é"",\\n"`);
});

test('a diff lists what was added, removed and changed since the last run', async () => {
  const createEntry = (loc, lastmod) => ({ loc, lastmod });
  const { origin, publish } = await startChangingSite([
    '/same',
    '/gone',
    createEntry('/edited', '2026-01-01'),
  ]);
  const first = await api.map(origin);
  expectError(await api.get(`/runs/${first.id}/diff`), 404, 'RUN_NOT_FOUND', /against/);

  publish(['/new', '/same', createEntry('/edited', '2026-02-01')]);
  const second = await api.map(origin);
  expect(second.previous_run_id).toBe(first.id);
  expect((await api.get(`/runs/${second.id}/diff`)).body).toMatchObject({
    added: [{ url: `${origin}/new` }],
    removed: [{ url: `${origin}/gone` }],
    changed: [
      {
        url: `${origin}/edited`,
        lastmod: '2026-02-01',
        reason: 'lastmod',
        previous_lastmod: '2026-01-01',
      },
    ],
    complete: true,
    against: first.id,
  });
});

test('the default diff skips truncated runs and other selections, and warns about a truncated run', async () => {
  const { origin, publish } = await startChangingSite(['/a', '/b']);
  const completeRun = await api.map(origin, { limit: 3, timeout: 9000, userAgent: 'Other' });
  await api.map(origin, { excludePaths: ['^/b'] });
  publish(['/c', '/a', '/b']);
  const truncatedRun = await api.map(origin, { limit: 2 });
  publish(['/a']);
  const last = await api.map(origin, { limit: 2 });

  expect((await api.get(`/runs/${last.id}/diff`)).body).toMatchObject({
    against: completeRun.id,
    complete: true,
  });
  expect((await api.get(`/runs/${last.id}/diff?against=${truncatedRun.id}`)).body).toMatchObject({
    complete: false,
    warning: expect.stringContaining('The previous map was truncated'),
  });
});

test('pages that a missing sitemap no longer lists are unconfirmed, not removed', async () => {
  const { origin, routes } = await startChangingSite(['/a', '/b']);
  const completeRun = await api.map(origin);
  delete routes['/sitemap.xml'];
  routes['/'] = buildHtmlPage('<a href="/a">A</a>');
  const partial = await api.map(origin);
  expect([completeRun.outcome, partial.outcome]).toEqual(['ok', 'partial']);
  expect((await api.get(`/runs/${partial.id}/diff`)).body).toMatchObject({
    removed: [],
    unconfirmed: [{ url: `${origin}/b` }],
    complete: false,
  });
  expect((await api.map(origin)).previous_run_id).toBe(completeRun.id);
});

test('diffs whose clients disconnect do not block the next diff', async () => {
  const { id } = await api.map(site.origin, { limit: 3000 });
  const url = `${server.origin}/api/v1/runs/${run.id}/diff?against=${id}`;
  const client = new AbortController();
  const request = { headers: { 'x-api-key': API_KEY }, signal: client.signal };
  const abandoned = Array.from({ length: 30 }, () => fetch(url, request));
  await Promise.race(abandoned);
  client.abort();
  await Promise.allSettled(abandoned);

  expect((await api.get(url)).body.added).toHaveLength(COUNT - 3000);
  expect(server.output.stdout + server.output.stderr).not.toContain('INTERNAL_ERROR');
});

test('links=false omits large per-sitemap data, which the full result includes', async () => {
  const { origin, routes } = await startChangingSite([]);
  const children = Array.from(
    { length: 300 },
    (_, index) => `${origin}/${'é'.repeat(100)}/${index}.xml`,
  );
  const sitemaps = [`${origin}/sitemap.xml`, ...children.map((url) => new URL(url).href)];
  routes['/sitemap.xml'] = buildSitemapIndex(children);
  routes[sitemaps[1]] = buildUrlset(['/a']);
  const { id, result_data } = await api.map(origin);
  expect(result_data).toMatchObject({ links: [{ url: `${origin}/a` }], sitemaps });

  const poll = await api.get(`/runs/${id}?links=false`);
  expect(poll.text.length).toBeLessThan(100_000);
  expect(poll.body.result_data).not.toHaveProperty('sitemaps');
  const { links: _, ...summary } = result_data;
  expect((await api.get(`/runs/${id}?links=false&details=true`)).body.result_data).toEqual(summary);
  expect((await api.get(`/runs/${id}/export`)).body).toEqual(result_data);
  expect((await api.get(`/task/${id}`)).body.result.data.sitemaps).toEqual(sitemaps);
  expect((await api.get(`/runs/${run.id}?links=false`)).body.result_data.sitemaps).toHaveLength(1);
});

test('a run is exported as a sitemap, once it has ended', async () => {
  const { origin } = await startChangingSite([{ loc: '/q&amp;a', lastmod: '2026-01-01' }]);
  const { id } = (await api.post('/runs', { url: origin })).body;
  const { text, headers } = await api.get(`/runs/${id}/export?format=sitemap&wait=50`);
  expect(text).toContain(`<loc>${origin}/q&amp;a</loc><lastmod>2026-01-01</lastmod>`);
  expect(headers.get('content-disposition')).toMatch(/\.xml"?$/);
});

test('a diff of large runs is exact', async () => {
  const half = await api.map(site.origin, { limit: 100_000, includePaths: ['[02468]$'] });
  const { body } = await api.get(`/runs/${run.id}/diff?against=${half.id}`);
  expect(getUrls(body.added)).toEqual(urls.filter((_, index) => index % 2 === 1));
  expect([body.removed, body.changed]).toEqual([[], []]);
});

test('a diff over MAX_DIFF_LINKS returns 422 and suggests mapmill diff', async () => {
  const { origin, routes } = await startChangingSite([]);
  routes['/sitemap.xml'] = buildPageUrls(origin, 500_001).join('\n');
  const { id } = (await api.post('/runs', { url: origin, config: { limit: 600_000 } })).body;
  await api.get(`/runs/${id}?wait=50&links=false`);
  const response = await api.get(`/runs/${run.id}/diff?against=${id}`);
  expectError(response, 422, 'DIFF_TOO_LARGE', /500,001 links.*mapmill diff/);
  expectError(
    await api.get(`/runs/${id}/export?format=sitemap`),
    400,
    'INVALID_ATTRIBUTES',
    /50,000/,
  );
});
