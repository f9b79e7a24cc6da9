import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { waitUntil, startServer } from '../support/server.ts';
import { buildSiteWithSitemap, startSite, buildUrlset } from '../support/site.ts';
import {
  createTenant,
  findClosedOrigin,
  expectError,
  startHeldSite,
  startListedSite,
} from './support.ts';

let server, site, api;

beforeAll(async () => {
  site = await startListedSite(3);
  server = await startServer({ MAPMILL_MAX_BACKLOG: '10', MAPMILL_WORKSPACE_CONCURRENCY: '2' });
  api = server.api;
});

afterAll(() => Promise.all([server.stop(), site.close()]));

const waitForStatusCount = (client, id, status, count) =>
  waitUntil(async () => (await client.get(`/batches/${id}`)).body.counts[status] === count);

test('POST /batches reports invalid URLs with their indexes, and maps the others', async () => {
  const closedOrigin = await findClosedOrigin();
  const urls = [site.origin, 'mailto:a@b.test', closedOrigin, 7, '', `${site.origin}/b`];
  const { body } = await api.post('/batches', { urls, config: { limit: 2 } });
  expect(body.rejected).toEqual([
    {
      index: 1,
      url: urls[1],
      code: 'INVALID_ATTRIBUTES',
      message: 'url: must be an http or https URL',
    },
    { index: 3, url: '7', code: 'INVALID_ATTRIBUTES', message: 'url: must be a string' },
    { index: 4, url: '', code: 'INVALID_ATTRIBUTES', message: 'url: must not be empty' },
  ]);

  const runs = await Promise.all(body.run_ids.map(api.waitForRun));
  expect(runs.map((run) => [run.url, run.status, run.batch_id, run.config.limit])).toEqual([
    [`${site.origin}/`, 'completed', body.id, 2],
    [`${closedOrigin}/`, 'failed', body.id, 2],
    [`${site.origin}/b`, 'completed', body.id, 2],
  ]);
  const batch = (await api.get(`/batches/${body.id}`)).body;
  expect(batch).toMatchObject({
    total: 3,
    counts: { pending: 0, processing: 0, completed: 2, failed: 1, cancelled: 0 },
  });
  expect((await api.get('/batches')).body.batches[0]).toEqual(batch);
  expect((await api.get(`/runs?batch_id=${body.id}&status=completed`)).body.total).toBe(2);
});

test('POST /batches creates an empty batch if every URL is invalid', async () => {
  const { body } = await api.post('/batches', { urls: ['a b'] });
  expect(body).toMatchObject({ run_ids: [], rejected: [{ index: 0 }] });
  expect((await api.get(`/batches/${body.id}`)).body.total).toBe(0);
});

test('POST /batches admits all runs or none', async () => {
  const tenant = await createTenant(server, { credits: 20 });
  const createBatch = (count) =>
    tenant.api.post('/batches', { urls: Array(count).fill(site.origin) });
  expectError(await createBatch(10_001), 400, 'INVALID_ATTRIBUTES', /^urls: must be at most 10000/);
  expectError(await createBatch(21), 402, 'INSUFFICIENT_CREDITS', /21 credits.*20/);
  const overBacklog = await createBatch(11);
  expectError(overBacklog, 429, 'CONCURRENCY_LIMIT_REACHED', /10 runs pending/);
  expect(Number(overBacklog.headers.get('retry-after'))).toBeGreaterThan(0);

  expect((await tenant.api.get('/runs')).body.total).toBe(0);
  expect((await tenant.api.get('/batches')).body.total).toBe(0);
  expect((await tenant.api.get('/credits')).body.balance).toBe(20);
});

test('cancelling a batch keeps what has completed and refunds the rest', async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const tenant = await createTenant(server, { credits: 10 });
  const urls = [site.origin, ...Array(5).fill(gatedSite.origin)];
  const { id } = (await tenant.api.post('/batches', { urls })).body;
  await waitForStatusCount(tenant.api, id, 'completed', 1);
  await waitForStatusCount(tenant.api, id, 'processing', 2);

  expect((await tenant.api.post(`/batches/${id}/cancel`)).body).toMatchObject({
    success: true,
    counts: { completed: 1, cancelled: 5, pending: 0, processing: 0 },
  });
  await tenant.api.post(`/batches/${id}/cancel`);
  expect((await tenant.api.get('/credits')).body.balance).toBe(9);
});

const waitForBatch = (id) =>
  waitUntil(async () => {
    const { body } = await api.get(`/batches/${id}`);
    return body.counts.pending + body.counts.processing === 0 && body;
  });

const listBatchRuns = async (id, filter = '') =>
  (await api.get(`/runs?batch_id=${id}&orderBy=input:asc${filter}`)).body.runs;

async function startTestSite(routes) {
  const started = await startSite(routes);
  onTestFinished(started.close);
  return started;
}

test('a batch counts runs by outcome, replaces retried runs, and exports in input order', async () => {
  const blocked = await startTestSite({ '/': { status: 403, body: 'No' } });
  const small = await startTestSite((origin) =>
    buildSiteWithSitemap(origin, buildUrlset(['/only'])),
  );
  const urls = [blocked.origin, site.origin, await findClosedOrigin(), small.origin];
  const config = { limit: 2, headers: { 'X-Token': 'secret' } };
  const { id, run_ids } = (await api.post('/batches', { name: 'Q3 “shops”', urls, config })).body;
  expect(await waitForBatch(id)).toMatchObject({
    name: 'Q3 “shops”',
    config: { limit: 2, headers: { 'X-Token': '[hidden]' } },
    outcomes: { ok: 1, partial: 0, truncated: 1, empty: 1, failed: 1, cancelled: 0 },
  });
  const retryCandidates = await listBatchRuns(id, '&outcome=empty,truncated');
  expect(retryCandidates.map((run) => run.id)).toEqual(run_ids.slice(0, 2));

  blocked.routes = buildSiteWithSitemap(blocked.origin, buildUrlset(['/open']));
  const request = { outcomes: ['empty', 'truncated'], config: { limit: 10 } };
  const retry = () => api.post(`/batches/${id}/retry`, request, { 'idempotency-key': id });
  const [first, repeated] = await Promise.all([retry(), retry()]);
  expect(first.body.run_ids).toHaveLength(2);
  expect(repeated.body.run_ids).toEqual(first.body.run_ids);
  expect(await waitForBatch(id)).toMatchObject({
    total: 4,
    outcomes: { ok: 3, failed: 1, empty: 0 },
  });
  expect((await listBatchRuns(id)).map((run) => run.retry_of)).toEqual([
    ...run_ids.slice(0, 2),
    null,
    null,
  ]);
  expect(blocked.requests.at(-1).headers['x-token']).toBe('secret');

  const pairs = [
    [`${blocked.origin}/`, `${blocked.origin}/open`],
    ...[0, 1, 2].map((page) => [`${site.origin}/`, `${site.origin}/page/${page}`]),
    [`${small.origin}/`, `${small.origin}/only`],
  ];
  const download = (format) => api.get(`/batches/${id}/export?format=${format}`);
  const downloadLines = async (format) => (await download(format)).text.trimEnd().split('\n');
  expect((await downloadLines('csv')).slice(1).map((line) => line.split(',', 2))).toEqual(pairs);
  expect((await downloadLines('ndjson')).map((line) => JSON.parse(line))).toEqual(
    pairs.map(([origin, url]) => ({ site: origin, url, source: 'sitemap' })),
  );
  expect(await downloadLines('txt')).toEqual(pairs.map(([, url]) => url));
  const { headers } = await download('csv');
  expect([headers.get('x-total-count'), headers.get('x-complete')]).toEqual(['5', 'false']);
  expect(headers.get('content-disposition')).toContain('Q3-shops');
});

test('concurrent batch retries replace a run once, and an invalid config returns 400', async () => {
  const { id } = (await api.post('/batches', { urls: [site.origin], config: { limit: 1 } })).body;
  await waitForBatch(id);
  const retry = (config) => api.post(`/batches/${id}/retry`, { outcomes: ['truncated'], config });
  expectError(await retry({ limit: 0 }), 400, 'INVALID_ATTRIBUTES', /config\.limit/);

  const responses = await Promise.all([retry({ limit: 9 }), retry({ limit: 9 })]);
  expect(responses.flatMap(({ body }) => body.run_ids)).toHaveLength(1);
  expect(await waitForBatch(id)).toMatchObject({ total: 1, outcomes: { ok: 1 } });
});

test('a retried run stays in its batch, and DELETE /batches/{id} deletes all its runs', async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const { id, run_ids } = (await api.post('/batches', { urls: [gatedSite.origin, site.origin] }))
    .body;
  await api.waitForRun(run_ids[1]);
  await api.post(`/runs/${run_ids[0]}/cancel`);
  const retried = (await api.post(`/runs/${run_ids[0]}/retry`)).body;
  expect((await listBatchRuns(id)).map((run) => run.id)).toEqual([retried.id, run_ids[1]]);

  const before = (await api.get('/runs')).body.total;
  expect((await api.delete(`/batches/${id}`)).status).toBe(202);
  expect((await api.get('/runs')).body.total).toBe(before - 3);
  expectError(await api.get(`/batches/${id}/export`), 404, 'BATCH_NOT_FOUND');
  expectError(await api.delete(`/batches/${id}`), 404, 'BATCH_NOT_FOUND');
});

test('batch runs reuse slots without exceeding MAPMILL_WORKSPACE_CONCURRENCY', async () => {
  const urls = Array.from({ length: 10 }, (_, index) => `${site.origin}/${index}`);
  const { id } = (await api.post('/batches', { urls })).body;
  expect((await waitForBatch(id)).outcomes.ok).toBe(10);

  const runs = await listBatchRuns(id);
  const listActiveRuns = (time) =>
    runs.filter((run) => run.started_at <= time && time < run.completed_at);
  expect(Math.max(...runs.map((run) => listActiveRuns(run.started_at).length))).toBeLessThanOrEqual(
    2,
  );
});
