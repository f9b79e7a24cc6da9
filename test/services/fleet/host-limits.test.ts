import { connectDatabase } from '@mapmill/store';
import { expect, onTestFinished, test } from 'vitest';
import { findLogRecords } from '../../fleet/support.ts';
import { runCli } from '../../support/cli.ts';
import { expectHostLimitsToWork } from '../../support/host-limit-cases.ts';
import { waitUntil } from '../../support/server.ts';
import { queryDatabase } from '../../support/services.ts';
import {
  buildHtmlPage,
  buildPageUrls,
  buildSiteWithSitemap,
  buildUrlset,
  startSite,
} from '../../support/site.ts';
import { usePgBouncer } from './pgbouncer.ts';
import { usePostgres, useProcess } from './use-server.ts';

const postgres = usePostgres();
const CRAWL = { checkPages: true, browserMode: 'never' };

/** An API and two workers on Postgres alone. Each worker takes one crawl. */
async function startTwoWorkers() {
  const env = {
    DATABASE_URL: await postgres.createDatabase(),
    MAPMILL_WORKER_CONCURRENCY: '1',
    MAPMILL_SHUTDOWN_GRACE_MS: '0',
  };
  const { api } = await useProcess('api', env);
  const workers = await Promise.all([useProcess('worker', env), useProcess('worker', env)]);
  const createRun = async (url, config) => (await api.post('/runs', { url, config })).body.id;
  return { api, env, workers, createRun };
}

/** A site with `pageCount` pages, for which `respond` writes the response. */
async function useSite(pageCount, robotsLines, respond) {
  const site = await startSite((origin) => {
    const urls = buildPageUrls(origin, pageCount);
    return {
      ...buildSiteWithSitemap(origin, buildUrlset(urls)),
      '/robots.txt': `User-agent: *\n${robotsLines}\nSitemap: ${origin}/sitemap.xml`,
      ...Object.fromEntries(urls.map((url) => [url, respond])),
    };
  });
  onTestFinished(site.close);
  return site;
}

test('the statements work behind a transaction pooler', async () => {
  const direct = await postgres.createDatabase();
  await runCli(['migrate'], { env: { DATABASE_URL: direct } });
  const url = await usePgBouncer(direct, ['pool_mode = transaction']);
  const { db, close } = connectDatabase(url, 10);
  onTestFinished(close);
  await expectHostLimitsToWork(db);
  expect(await queryDatabase(url, 'SHOW synchronous_commit')).toEqual([
    { synchronous_commit: 'on' },
  ]);
});

test('two workers share a Crawl-delay, and a small default map writes no host limit', async () => {
  const { api, env, createRun } = await startTwoWorkers();
  const requests = [];
  const site = await useSite(8, 'Crawl-delay: 0.3', (request, response) => {
    requests.push({ userAgent: request.headers['user-agent'], timeMs: performance.now() });
    response.end('Text');
  });
  expect((await api.map(site.origin)).result_data.total).toBe(8);
  expect(await queryDatabase(env.DATABASE_URL, 'SELECT FROM host_limits')).toEqual([]);

  const ids = await Promise.all(
    ['a', 'b'].map((userAgent) => createRun(site.origin, { ...CRAWL, userAgent })),
  );
  for (const id of ids) expect((await api.waitForRun(id)).status).toBe('completed');
  expect(requests).toHaveLength(16);
  // The crawls overlapped, and would have needed half the time without coordination.
  expect(new Set(requests.slice(0, 8).map(({ userAgent }) => userAgent)).size).toBe(2);
  expect(requests.at(-1).timeMs - requests[0].timeMs).toBeGreaterThan(12 * 300);
});

test('a Retry-After pauses the other worker, and one that starts later', async () => {
  const { api, env, workers, createRun } = await startTwoWorkers();
  const site = await useSite(1, '', { status: 429, headers: { 'retry-after': '50' } });
  const other = await useSite(1, '', buildHtmlPage());
  await createRun(site.origin, CRAWL);
  await waitUntil(
    async () => (await queryDatabase(env.DATABASE_URL, 'SELECT FROM host_limits')).length > 0,
  );

  async function expectPausedMap() {
    // This map gives the worker time to receive the pause, and shows that other hosts are unaffected.
    expect((await api.map(other.origin)).status).toBe('completed');
    const id = await createRun(site.origin, { timeout: 1000, userAgent: 'paused' });
    await api.waitForRun(id);
    expect(site.requests.filter(({ headers }) => headers['user-agent'] === 'paused')).toEqual([]);
  }
  await expectPausedMap();
  await Promise.all(workers.map((worker) => worker.stop()));
  await useProcess('worker', { ...env, MAPMILL_WORKER_CONCURRENCY: '8' });
  await expectPausedMap();
});

test("two workers share 32 connections, and a killed worker's share is released", async () => {
  const { env, workers, createRun } = await startTwoWorkers();
  let activeCount = 0;
  const samples = [];
  const site = await useSite(4000, '', (_request, response) => {
    samples.push(++activeCount);
    response.on('close', () => (activeCount -= 1));
    setTimeout(() => response.end('Text'), 400);
  });
  const getGrants = async () => {
    const sql = `SELECT (value->>'granted')::int AS count FROM host_limits, jsonb_each(leases) ORDER BY 1`;
    return (await queryDatabase(env.DATABASE_URL, sql)).map(({ count }) => count);
  };
  await Promise.all([createRun(site.origin, CRAWL), createRun(site.origin, CRAWL)]);
  await expect.poll(getGrants, { timeout: 15_000 }).toEqual([16, 16]);
  samples.length = 0;
  await waitUntil(() => samples.length > 150);
  expect(Math.max(...samples)).toBeLessThanOrEqual(32);

  await workers[0].stop('SIGKILL');
  await expect.poll(getGrants, { timeout: 15_000 }).toEqual([32]);
  expect(findLogRecords(workers[1], 'host coordination failed')).toEqual([]);
});
