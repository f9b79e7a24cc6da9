import { afterAll, beforeAll, expect, test } from 'vitest';
import { startChainSite } from '../support/chain-site.ts';
import { waitUntil } from '../support/server.ts';
import { startEmbedded } from './embedded.ts';
import { findLogRecords, readRun } from './support.ts';

const CRAWL = { followLinks: 'always', checkPages: true, requestTimeout: 150_000 };

let embedded;
beforeAll(async () => (embedded = await startEmbedded({ MAPMILL_WORKER_CRAWL_PAGES: '20' })));
afterAll(() => embedded.stop());

const startCrawl = async (site, config = {}) =>
  (await embedded.api.post('/runs', { url: site.origin, config: { ...CRAWL, ...config } })).body.id;

async function queryRun(id) {
  const [row] = await embedded.query('SELECT * FROM runs WHERE id = $1', [id]);
  return row;
}

const findRunRecords = (id, message) =>
  findLogRecords(embedded.server, message).filter(({ runId }) => runId === id);

async function expectUninterruptedResult(id, site) {
  const { result_data: result } = await embedded.api.waitForRun(id);
  expect(result).toMatchObject({ complete: true, total: site.urls.length });
  const requestCounts = site.getRequestCounts();
  expect(result).toEqual((await embedded.api.map(site.origin, CRAWL)).result_data);
  return requestCounts;
}

test('after a killed worker and a shutdown, a crawl continues and has lost no attempt', async () => {
  const site = await startChainSite(12, 4);
  const id = await startCrawl(site);
  await site.waitUntilBlocked();
  const { started_at: startedAt } = await readRun(embedded.api, id);
  await waitUntil(async () => (await queryRun(id)).checkpoint_length > 0);
  process.kill(findRunRecords(id, 'run started')[0].pid, 'SIGKILL');

  await site.waitUntilBlocked(2);
  site.open(8);
  await site.waitUntilBlocked();
  await embedded.restart('SIGTERM');
  await site.waitUntilBlocked(2);
  site.open();

  const requestCounts = await expectUninterruptedResult(id, site);
  expect(requestCounts.slice(4)).toEqual([2, 1, 1, 1, 2, 1, 1, 1]);
  expect(requestCounts[0]).toBe(1);
  expect(await queryRun(id)).toMatchObject({ epoch: 2, lost_attempts: 0 });
  expect((await readRun(embedded.api, id)).started_at).toBe(startedAt);
});

test('timeout counts all attempts, and an attempt without remaining time lists the checkpoint', async () => {
  const site = await startChainSite(12, 6);
  const id = await startCrawl(site);
  await site.waitUntilBlocked();
  await waitUntil(async () => (await queryRun(id)).elapsed_ms > 0);
  await embedded.query(
    "UPDATE runs SET status = 'pending', epoch = 1, elapsed_ms = 3600000, slot = NULL WHERE id = $1",
    [id],
  );

  const { result_data: result, resumable } = await embedded.api.waitForRun(id);
  expect(result).toMatchObject({ truncated_by: 'timeout' });
  expect(result.warnings).toContainEqual(expect.stringContaining('3600000 ms'));
  expect(result.links.filter((link) => link.status_code === 200)).toHaveLength(6);
  expect(resumable).toBe(true);
});

test('above MAPMILL_WORKER_CRAWL_PAGES the newest crawl is suspended, and continues later', async () => {
  const [older, newer] = await Promise.all([startChainSite(16, 14), startChainSite(16, 14)]);
  const olderId = await startCrawl(older);
  await waitUntil(() => older.requests.length > 0);
  const newerId = await startCrawl(newer);
  await waitUntil(() => findRunRecords(newerId, 'crawl suspended').length > 0);
  await waitUntil(async () => (await readRun(embedded.api, newerId)).status === 'pending');
  expect((await readRun(embedded.api, olderId)).status).toBe('processing');

  older.open();
  newer.open();
  const requestCounts = await expectUninterruptedResult(newerId, newer);
  expect(requestCounts.slice(0, 4)).toEqual([1, 1, 1, 1]);
});
