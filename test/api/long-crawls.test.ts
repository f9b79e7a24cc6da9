import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openEmbeddedDatabase } from '../../packages/embedded-db/src/index.ts';
import { startChainSite } from '../support/chain-site.ts';
import { runCli } from '../support/cli.ts';
import { API_KEY, startServer, waitUntil } from '../support/server.ts';
import { queryDatabase } from '../support/services.ts';
import { expectError, getUrls, startHeldSite, startListedSite } from './support.ts';

const CRAWL = { followLinks: 'always', checkPages: true };

let server, api;

beforeAll(async () => {
  // Two slots, of which a long crawl may take one. With this lease, no heartbeat delivers a stop.
  server = await startServer({ MAPMILL_WORKSPACE_CONCURRENCY: '2', MAPMILL_LEASE_MS: '600000' });
  api = server.api;
});

afterAll(() => server.stop());

const startCrawl = async (site, config = {}) =>
  (await api.post('/runs', { url: site.origin, config: { ...CRAWL, ...config } })).body;
const resume = (id, config = {}, headers = {}) =>
  api.post(`/runs/${id}/retry`, { resume: true, config }, headers);

async function countChunks(...runIds) {
  const database = await openEmbeddedDatabase(server.env.MAPMILL_DATA_DIR);
  const sql = 'SELECT FROM checkpoint_chunks WHERE run_id = ANY ($1::uuid[])';
  const rows = queryDatabase(database.connectionString, sql, [runIds]);
  return (await rows.finally(() => database.close())).length;
}

test('a crawl has higher defaults for limit and timeout, also in a retry that makes it a crawl', async () => {
  const site = await startChainSite(2);
  const map = await api.map(site.origin);
  expect(map.config).toMatchObject({ limit: 5000, timeout: 60_000 });

  const retry = async (id, config) =>
    api.waitForRun((await api.post(`/runs/${id}/retry`, { config })).body.id);
  const crawl = await retry(map.id, { followLinks: 'always' });
  expect(crawl.config).toMatchObject({ limit: 100_000, timeout: 3_600_000 });
  expect(crawl.resumable).toBe(false);
  expect(await countChunks(map.id, crawl.id)).toBe(0);
  expect((await retry(crawl.id, { followLinks: 'never' })).config.timeout).toBe(60_000);
});

test.for([
  [{ timeout: 150_001 }, /^config.timeout: .* 150000 .*MAPMILL_MAX_TIMEOUT/],
  [{ ...CRAWL, timeout: 86_400_001 }, /^config.timeout: .* 86400000 .*MAPMILL_MAX_CRAWL_TIMEOUT/],
  [{ ...CRAWL, limit: 100_001 }, /^config.limit: .* 100000 .*MAPMILL_MAX_LIMIT/],
  [{ ...CRAWL, maxPages: 100_001 }, /^config.maxPages: .* 100000 .*MAPMILL_MAX_PAGES/],
])('the error for %j names the setting', async ([config, message]) => {
  expectError(
    await api.post('/runs', { url: 'a.test', config }),
    400,
    'INVALID_ATTRIBUTES',
    message,
  );
});

test('stop keeps the links, and resume fetches only the remaining pages', async () => {
  const site = await startChainSite(8, 4);
  const { id } = await startCrawl(site);
  await site.waitUntilBlocked();
  expectError(await resume(id), 409, 'INVALID_RUN_STATE');

  expect((await api.post(`/runs/${id}/stop`)).body.stop_requested).toBe(true);
  const stopped = await api.waitForRun(id);
  expect(stopped).toMatchObject({
    status: 'completed',
    outcome: 'truncated',
    resumable: true,
    credits_used: 1,
  });
  expect(stopped.result_data.diagnostics).toContainEqual(
    expect.objectContaining({ code: 'stopped' }),
  );
  expect(getUrls(stopped.result_data.links).slice(0, 4)).toEqual(site.urls.slice(0, 4));
  expect((await api.post(`/runs/${id}/stop`)).status).toBe(200);
  expectError(
    await resume(id, { checkPages: false }),
    400,
    'INVALID_ATTRIBUTES',
    /^config.checkPages/,
  );

  site.open();
  const key = { 'idempotency-key': 'resume' };
  const { body: successor } = await resume(id, {}, key);
  const resumed = await api.waitForRun(successor.id);
  expect(site.getRequestCounts()).toEqual([1, 1, 1, 1, 2, 1, 1, 1]);
  expect(resumed).toMatchObject({ outcome: 'ok', retry_of: id, resumable: false, credits_used: 1 });
  expect(resumed.result_data).toEqual((await api.map(site.origin, CRAWL)).result_data);

  expect((await resume(id, {}, key)).body.id).toBe(successor.id);
  expectError(await resume(id), 409, 'INVALID_RUN_STATE', new RegExp(successor.id));
  expectError(await resume(successor.id), 409, 'INVALID_RUN_STATE', /no checkpoint/);
  expectError(await api.post(`/runs/${successor.id}/stop`), 409, 'INVALID_RUN_STATE');
  expect(await countChunks(id, successor.id)).toBe(0);
});

test.for(['limit', 'maxPages', 'maxDepth'])(
  'resume raises the %s that truncated the crawl',
  async (option) => {
    const site = await startChainSite(8);
    const first = await api.map(site.origin, { ...CRAWL, [option]: 3 });
    expect(first).toMatchObject({ outcome: 'truncated', resumable: true });
    expectError(
      await resume(first.id, { [option]: 3 }),
      400,
      'INVALID_ATTRIBUTES',
      /must be above 3/,
    );

    const second = await api.waitForRun((await resume(first.id, { [option]: 5 })).body.id);
    expect(second).toMatchObject({ outcome: 'truncated', config: { [option]: 5 } });
    const third = await api.waitForRun((await resume(second.id)).body.id);
    expect(third.outcome).toBe('ok');
    expect(getUrls(third.result_data.links)).toEqual(site.urls);
    expect(site.getRequestCounts().slice(0, 3)).toEqual([1, 1, 1]);
  },
);

test('a cancelled continuation returns the checkpoint, and a delete removes it', async () => {
  const site = await startChainSite(8, 4);
  const first = await api.map(site.origin, { ...CRAWL, maxPages: 3 });
  const { body: second } = await resume(first.id);
  await site.waitUntilBlocked();
  await api.post(`/runs/${second.id}/cancel`);
  expect((await api.waitForRun(first.id)).resumable).toBe(true);
  expect(await countChunks(second.id)).toBe(0);

  site.open();
  const third = await api.waitForRun((await resume(first.id, { maxPages: 6 })).body.id);
  expect(site.getRequestCounts().slice(0, 3)).toEqual([1, 1, 1]);
  expect(await countChunks(third.id)).toBeGreaterThan(0);
  await api.delete(`/runs/${third.id}`);
  expect(await countChunks(first.id, third.id)).toBe(0);
});

test('long crawls leave a slot for a map, and a pending crawl can be stopped', async () => {
  const [slow, finished, small] = await Promise.all([
    startChainSite(4, 2),
    startChainSite(8),
    startListedSite(3),
  ]);
  onTestFinished(small.close);
  const truncated = await api.map(finished.origin, { ...CRAWL, maxPages: 4 });
  const running = await startCrawl(slow);
  await slow.waitUntilBlocked();
  const unstarted = await startCrawl(slow);
  const { body: continuation } = await resume(truncated.id);

  expect((await api.map(small.origin)).outcome).toBe('ok');
  expect((await api.get('/runs?status=pending')).body.total).toBe(2);

  expect((await api.post(`/runs/${unstarted.id}/stop`)).body).toMatchObject({
    status: 'completed',
    resumable: true,
    result_data: { total: 0, truncated: true },
  });
  await api.post(`/runs/${continuation.id}/stop`);
  const { links } = (await api.waitForRun(continuation.id)).result_data;
  expect(links.slice(0, 4)).toEqual(truncated.result_data.links.slice(0, 4));

  slow.open();
  const expected = (await api.waitForRun(running.id)).result_data;
  expect((await api.waitForRun((await resume(unstarted.id)).body.id)).result_data).toEqual(
    expected,
  );
});

test('a default map can be stopped, but not resumed', async () => {
  const site = await startHeldSite();
  onTestFinished(site.close);
  const { id } = (await api.post('/runs', { url: site.origin })).body;
  await site.reached;
  await api.post(`/runs/${id}/stop`);
  expect(await api.waitForRun(id)).toMatchObject({
    status: 'completed',
    resumable: false,
    result_data: { truncated: true },
  });
});

test('mapmill runs stops and resumes the crawl of a batch', async () => {
  const env = { MAPMILL_URL: server.origin, MAPMILL_API_KEY: API_KEY };
  const runCommand = async (...args) =>
    (await runCli(['runs', ...args, '--format', 'table'], { env })).stdout;
  const site = await startChainSite(6, 3);
  const { body: batch } = await api.post('/batches', { urls: [site.origin], config: CRAWL });
  const [id] = batch.run_ids;
  await site.waitUntilBlocked();

  expect(await runCommand('stop', id)).toMatch(new RegExp(`^Stopped ${id}, with \\d URLs`));
  site.open();
  expect(await runCommand('retry', '--resume', id)).toContain(`which continues ${id}`);
  await waitUntil(async () => (await api.get(`/batches/${batch.id}`)).body.outcomes.ok === 1);
  const { runs } = (await api.get(`/runs?batch_id=${batch.id}`)).body;
  expect(runs).toMatchObject([{ retry_of: id, outcome: 'ok' }]);
});
