import { taskSchema } from '@mapmill/contracts';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { API_KEY, startServer } from '../support/server.ts';
import { buildHtmlPage, buildSiteWithSitemap, startSite, buildUrlset } from '../support/site.ts';
import { findClosedOrigin, expectError, startHeldSite, getUrls } from './support.ts';

let server, site, api;

beforeAll(async () => {
  site = await startSite((origin) => ({
    ...buildSiteWithSitemap(
      origin,
      buildUrlset(['/docs/api-reference', '/api/docs', '/item?id=1', '/item?id=2']),
    ),
    '/': buildHtmlPage('<a href="/about">About</a>'),
    '/other.xml': buildUrlset(['/other']),
  }));
  server = await startServer({ MAPMILL_SYNC_WAIT_MS: '4000', MAPMILL_MAX_TASKS: '2' });
  api = server.api;
});

afterAll(() => Promise.all([server.stop(), site.close()]));

async function mapPaths(attributes) {
  const { body } = await api.post('/task', {
    type: 'map',
    attributes: { url: site.origin, ...attributes },
  });
  return getUrls(body.result.data.links).map((url) => url.slice(site.origin.length));
}

test.each(['/task', '/map'])('POST %s returns the links and stores a run', async (path) => {
  const request = { proxy_type: 'basic', proxy_ttl: 'ignored', attributes: { url: site.origin } };
  const { status, body } = await api.post(path, request);
  expect(status).toBe(200);
  expect(taskSchema.parse(body)).toMatchObject({ status: 'completed', credits_used: 1 });
  expect(body.result.data).toEqual({
    url: `${site.origin}/`,
    links: expect.arrayContaining([{ url: `${site.origin}/item?id=2`, source: 'sitemap' }]),
    total: 5,
    truncated: false,
    sitemaps: [`${site.origin}/sitemap.xml`],
    credits: 1,
    page_status_code: 200,
    warnings: [],
  });
  expect((await api.get(`/task/${body.id}`)).body).toEqual(body);
  expect((await api.get('/runs')).body.runs[0]).toMatchObject({
    id: body.id,
    config: { includeSubdomains: false, ignoreQueryParameters: false, timeout: 50_000 },
  });
});

test('search, limit, ignore_sitemap, sitemap_only and sitemap filter the links', async () => {
  expect(await mapPaths({ search: 'docs/API' })).toEqual(['/docs/api-reference']);
  expect(await mapPaths({ limit: 1 })).toEqual(['/docs/api-reference']);
  expect(await mapPaths({ ignore_sitemap: true })).toEqual(['/about']);
  expect(await mapPaths({ sitemap_only: true })).not.toContain('/about');
  expect(await mapPaths({ sitemap: `${site.origin}/other.xml` })).toEqual(['/other']);
});

test('user_agent_type selects a User-Agent, and user_agent overrides it', async () => {
  await mapPaths({ user_agent_type: 'firefox' });
  expect(site.requests.at(-1).headers['user-agent']).toMatch(/Firefox\/\d+/);
  await mapPaths({ user_agent_type: 'firefox', user_agent: 'mine/1' });
  expect(site.requests.at(-1).headers['user-agent']).toBe('mine/1');
});

test('an invalid task returns 400 with the field name', async () => {
  const attributes = { url: site.origin };
  const invalidRequests = [
    [{}, /^attributes: is required/],
    [{ attributes: { ...attributes, limit: 0 } }, /^attributes.limit: /],
    [{ attributes: { ...attributes, ignore_sitemap: true, sitemap_only: true } }, /ignore_sitemap/],
    [{ attributes, proxy_country: 'DE' }, /^proxy_country: is not supported by proxy plan Basic/],
  ];
  for (const [body, message] of invalidRequests) {
    expectError(await api.post('/task', body), 400, 'INVALID_ATTRIBUTES', message);
  }
  const gold = await api.post('/task', { attributes, proxy_type: 'gold' });
  expectError(gold, 400, 'INVALID_PROXY_TYPE', /Plans: Basic/);
});

test('a failed task is a 200 with an error and no charge', async () => {
  const { status, body } = await api.post('/task', {
    attributes: { url: await findClosedOrigin() },
  });
  expect(status).toBe(200);
  expect(body).toMatchObject({
    status: 'failed',
    credits_used: 0,
    error: expect.stringContaining('127.0.0.9'),
    error_code: 'SITE_UNREACHABLE',
  });
});

test('a slow task returns 202, counts towards MAPMILL_MAX_TASKS, and can be fetched afterwards', async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const request = { attributes: { url: gatedSite.origin } };
  const key = { 'idempotency-key': 'slow' };

  const [first] = await Promise.all([api.post('/task', request, key), api.post('/task', request)]);
  expect([first.status, first.body.code]).toEqual([202, 'TASK_STILL_PROCESSING']);
  expect((await api.get(`/task/${first.body.id}?wait=0`)).body).toEqual(first.body);

  const third = await api.post('/task', request);
  expectError(third, 429, 'CONCURRENCY_LIMIT_REACHED', /2 tasks/);
  expect(third.headers.get('retry-after')).toBe('1');
  expect((await api.map(site.origin)).status).toBe('completed');

  const again = [api.post('/task', request, key), api.get(`/task/${first.body.id}`)];
  gatedSite.open();
  for (const { body } of await Promise.all(again)) {
    expect(body).toMatchObject({ id: first.body.id, result: { data: { total: 3 } } });
  }
});

test("a client disconnect does not cancel the task's run", async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const controller = new AbortController();
  const request = fetch(`${server.origin}/api/v1/task`, {
    method: 'POST',
    headers: { 'x-api-key': API_KEY },
    body: JSON.stringify({ attributes: { url: gatedSite.origin } }),
    signal: controller.signal,
  });
  await gatedSite.reached;
  controller.abort();
  await expect(request).rejects.toThrow(/abort/);

  const { id } = (await api.get('/runs')).body.runs[0];
  gatedSite.open();
  expect(await api.waitForRun(id)).toMatchObject({
    status: 'completed',
    result_data: { total: 3 },
  });
});
