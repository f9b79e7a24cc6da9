import { runSchema } from '@mapmill/contracts';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { waitUntil, startServer } from '../support/server.ts';
import { buildPageUrls } from '../support/site.ts';
import {
  createTenant,
  findClosedOrigin,
  expectError,
  startHeldSite,
  startListedSite,
  getUrls,
} from './support.ts';

let server, site, api;

beforeAll(async () => {
  site = await startListedSite(3);
  server = await startServer({ MAPMILL_LOG_LEVEL: 'debug' });
  api = server.api;
});

afterAll(() => Promise.all([server.stop(), site.close()]));

async function startBlockedRun() {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const { id } = (await api.post('/runs', { url: gatedSite.origin })).body;
  await gatedSite.reached;
  return { id, gatedSite };
}

test.each(['/runs', '/map'])(
  'POST %s returns the pending run with defaults applied',
  async (path) => {
    const { status, body } = await api.post(path, { type: 'map', url: ` ${site.origin} ` });
    expect(status).toBe(200);
    expect(runSchema.parse(body)).toMatchObject({
      status: 'pending',
      url: `${site.origin}/`,
      urls: [`${site.origin}/`],
      result_data: null,
      started_at: null,
      credits_used: 1,
      config: {
        limit: 5000,
        timeout: 60_000,
        includeSubdomains: true,
        ignoreQueryParameters: 'auto',
        proxy: { type: 'Basic' },
      },
    });
  },
);

test('POST /runs returns a pending run even if a worker claims it immediately', async () => {
  const creates = Array.from({ length: 30 }, () => api.post('/runs', { url: site.origin }));
  const created = (await Promise.all(creates)).map((response) => response.body);
  expect(new Set(created.map((run) => run.status))).toEqual(new Set(['pending']));

  const { config, created_at, workspace_id } = created[0];
  const ended = await Promise.all(created.map((run) => api.waitForRun(run.id)));
  expect(ended[0]).toMatchObject({ config, created_at, workspace_id });
});

test('GET /runs/{id}?wait returns the full result when the run ends', async () => {
  const { id, gatedSite } = await startBlockedRun();
  expect((await api.get(`/runs/${id}?wait=0.05`)).body.status).toBe('processing');

  const waiting = api.get(`/runs/${id}?wait=50`);
  gatedSite.open();
  const run = runSchema.parse((await waiting).body);
  expect(run).toMatchObject({ status: 'completed', progress: { links: 3 } });
  expect(run.result_data).toMatchObject({
    total: 3,
    sitemaps: [`${gatedSite.origin}/sitemap.xml`],
  });
  expect(getUrls(run.result_data.links)).toEqual(buildPageUrls(gatedSite.origin, 3));
  expect(run.processing_time_ms).toBe(Date.parse(run.completed_at) - Date.parse(run.started_at));

  const { result_data } = (await api.get(`/runs/${id}?links=false`)).body;
  expect(result_data).toEqual({ ...run.result_data, links: undefined });
  expect((await api.get(`/runs/${id}/results`)).body).toEqual({
    results: [],
    page: 1,
    limit: 20,
    total: 0,
  });
});

test('an active run has no links, and can be neither retried nor deleted', async () => {
  const { id } = await startBlockedRun();
  expectError(await api.get(`/runs/${id}/links`), 409, 'INVALID_RUN_STATE', /processing/);
  expectError(await api.get(`/runs/${id}/export`), 409, 'INVALID_RUN_STATE');
  expectError(await api.post(`/runs/${id}/retry`), 409, 'INVALID_RUN_STATE');
  expectError(await api.delete(`/runs/${id}`), 409, 'INVALID_RUN_STATE');
  await api.post(`/runs/${id}/cancel`);
});

test('cancelling a run ends waiting requests, and is idempotent', async () => {
  const { id } = await startBlockedRun();
  const waiting = api.get(`/runs/${id}?wait=50`);
  expect((await api.post(`/runs/${id}/cancel`)).body).toEqual({ success: true });
  expect((await waiting).body).toMatchObject({
    status: 'cancelled',
    result_data: null,
    credits_used: 0,
  });
  expect((await api.post(`/runs/${id}/cancel`)).status).toBe(200);
});

test('a completed or failed run cannot be cancelled', async () => {
  for (const url of [site.origin, await findClosedOrigin()]) {
    const { id, status } = await api.map(url);
    expectError(await api.post(`/runs/${id}/cancel`), 409, 'INVALID_RUN_STATE', new RegExp(status));
  }
});

test('a retry resends the headers, whose values appear in no response or log', async () => {
  const first = await api.map(site.origin, { limit: 2, headers: { 'X-Token': 'hunter2' } });
  site.requests.length = 0;
  const retried = await api.post(`/runs/${first.id}/retry`);
  expect(retried.status).toBe(201);
  expect(retried.body).toMatchObject({
    status: 'pending',
    retry_of: first.id,
    config: first.config,
  });

  const second = await api.waitForRun(retried.body.id);
  expect(second.result_data.links).toEqual(first.result_data.links);
  expect(site.requests[0].headers['x-token']).toBe('hunter2');
  expect(second.config.headers).toEqual({ 'X-Token': '[hidden]' });
  const everything = [first, second, (await api.get('/runs')).body, server.output];
  expect(JSON.stringify(everything)).not.toContain('hunter2');
});

test('a deleted run returns 404 and is excluded from the total', async () => {
  const { id } = await api.map(site.origin);
  const { total } = (await api.get('/runs')).body;
  const deleted = await api.delete(`/runs/${id}`);
  expect([deleted.status, deleted.body]).toEqual([202, { success: true }]);
  expectError(await api.get(`/runs/${id}/links`), 404, 'RUN_NOT_FOUND');
  expectError(await api.delete(`/runs/${id}`), 404, 'RUN_NOT_FOUND');
  expect((await api.get('/runs')).body.total).toBe(total - 1);
});

test('GET /runs sorts newest first, filters, paginates and omits links', async () => {
  const ids = [];
  for (const path of ['/Listed/a', '/listed/b', '/listed/100%25']) {
    ids.unshift((await api.map(site.origin + path)).id);
  }
  const listIds = async (query) => (await api.get(`/runs?${query}`)).body.runs.map((run) => run.id);
  expect(await listIds('q=LISTED&type=map&status=completed')).toEqual(ids);
  expect(await listIds('q=listed&limit=2&page=2')).toEqual([ids[2]]);
  expect(await listIds('q=%25')).toEqual([ids[0]]);
  expect(await listIds('q=listed&status=failed')).toEqual([]);

  const { runs, total } = (await api.get('/runs?limit=1000')).body;
  expect(total).toBe(runs.length);
  expect(Object.keys(runs[0].result_data)).not.toEqual(
    expect.arrayContaining([expect.stringMatching(/^(links|sitemaps|sitemap_details)$/)]),
  );
  for (const status of ['completed', 'failed', 'cancelled']) {
    const count = runs.filter((run) => run.status === status).length;
    expect((await api.get(`/runs?status=${status}`)).body.total).toBe(count);
  }
});

test("X-Request-Id is logged with the run's id", async () => {
  const response = await api.post('/runs', { url: site.origin });
  const requestId = response.headers.get('x-request-id');
  const logged = await waitUntil(() =>
    server.output.stderr
      .split('\n')
      .slice(0, -1)
      .find((line) => line.includes(requestId)),
  );
  expect(logged).toContain(response.body.id);
});

test("the q and url filters match URL variants, and q matches a run's id", async () => {
  // Under a path of the local site, so that the run connects to nothing else.
  const { host } = new URL(site.origin);
  const { id } = await api.map(`${site.origin}/bücher/100%25_off`);
  const searchIds = async (query) =>
    (await api.get(`/runs?${new URLSearchParams(query)}`)).body.runs.map((run) => run.id);

  for (const q of [
    ` HTTPS://${host}/Bücher/ `,
    `${host}/b%c3%bccher`,
    'bücher',
    '25_off',
    id,
    id.slice(0, 8).toUpperCase(),
  ]) {
    expect(await searchIds({ q }), q).toEqual([id]);
  }
  expect(await searchIds({ q: '25_o_f' })).toEqual([]);
  expect(await searchIds({ url: `https://${host}/bücher/100%25_off/` })).toEqual([id]);
  expect(await searchIds({ url: `https://${host}/bücher` })).toEqual([]);
});

test("POST /runs/cancel and /runs/delete affect only the workspace's runs in the right state", async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const done = await api.map(`${site.origin}/bulk`);
  const active = (await api.post('/runs', { url: `${gatedSite.origin}/bulk` })).body;
  const { runs, total } = (await api.get('/runs/ids?q=/bulk')).body;
  const ids = runs.map((run) => run.id);
  expect([ids, total]).toEqual([[active.id, done.id], 2]);

  const otherTenant = await createTenant(server);
  expect((await otherTenant.api.post('/runs/cancel', { ids })).body.count).toBe(0);
  expect((await otherTenant.api.post('/runs/delete', { ids })).body.count).toBe(0);
  expect((await api.post('/runs/delete', { ids })).body.count).toBe(1);
  expect((await api.post('/runs/cancel', { ids })).body.count).toBe(1);
  expect((await api.get('/runs?q=/bulk')).body.runs).toMatchObject([
    { id: active.id, outcome: 'cancelled' },
  ]);
});

test("accepts Bulkgrid's query parameters and returns its counters", async () => {
  const { id, url } = await api.map(site.origin);
  expect((await api.get(`/runs/${id}?includeResults=true`)).body).toMatchObject({
    done: 1,
    failed: 0,
    queued: 0,
    in_progress: 0,
    crawl_results: [],
    statistics: { total_results: 0 },
  });
  expect((await api.get('/runs?type=crawl')).body).toMatchObject({ runs: [], total: 0 });
  const listSortedIds = async (orderBy) =>
    (await api.get(`/runs?limit=1000&orderBy=${orderBy}`)).body.runs.map((run) => run.id);
  expect((await listSortedIds('createdAt')).at(0)).toBe(id);
  expect((await listSortedIds('created_at.asc')).at(-1)).toBe(id);
  expectError(
    await api.get('/runs?orderBy=colour'),
    400,
    'INVALID_ATTRIBUTES',
    /orderBy.*created_at/,
  );
  expect((await api.post(`/runs/${id}/retry`, { urls: [url] })).status).toBe(201);
  expectError(
    await api.post(`/runs/${id}/retry`, { urls: [`${url}other`] }),
    400,
    'INVALID_ATTRIBUTES',
    /urls/,
  );
});
