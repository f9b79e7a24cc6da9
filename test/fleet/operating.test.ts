import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findClosedOrigin, startListedSite } from '../api/support.ts';
import { waitUntil, startProcess } from '../support/server.ts';
import { startEmbedded } from './embedded.ts';
import {
  createRun,
  expectCompleteResult,
  findLogRecords,
  readMetrics,
  startPartlyBlockedSite,
} from './support.ts';

let embedded;
let site;

beforeAll(async () => {
  [embedded, site] = await Promise.all([
    startEmbedded({ MAPMILL_METRICS_PORT: '0' }),
    startListedSite(3),
  ]);
});
afterAll(() => Promise.all([embedded.stop(), site.close()]));

test('serves API and worker metrics only on MAPMILL_METRICS_PORT', async () => {
  const { api, server } = embedded;
  await api.map(site.origin);
  await waitUntil(() => findLogRecords(server, 'run ended').length === 1);

  const metrics = await readMetrics(server);
  expect(metrics).toContain('mapmill_queue_depth{status="pending"} 0');
  expect(metrics).toContain('mapmill_worker_attempt_duration_seconds_count{outcome="completed"} 1');
  expect(metrics).toContain('mapmill_workers 1');
  const names = metrics.match(/^# TYPE \S+/gm);
  expect(new Set(names).size).toBe(names.length);
  expect((await api.get(`${server.origin}/metrics`)).text).not.toContain('mapmill_queue_depth');
});

test('/readyz reports ok, and MAPPING_PAUSED while mapping is paused', async () => {
  const readHealth = () => embedded.api.get(`${embedded.server.origin}/readyz`);
  await expect
    .poll(async () => (await readHealth()).body)
    .toEqual({ success: true, status: 'ok', queue: 'ok', workers: 1, problems: [] });

  await embedded.query(`INSERT INTO switches VALUES ('mapping_paused')`);
  onTestFinished(() => embedded.query('DELETE FROM switches'));
  expect((await readHealth()).body.problems).toMatchObject([{ code: 'MAPPING_PAUSED' }]);
});

test('SIGTERM releases runs without counting an attempt, and logs only JSON', async () => {
  const blocked = await startPartlyBlockedSite();
  onTestFinished(blocked.close);
  const id = await createRun(embedded.api, blocked);
  await blocked.reached();

  const { code, stderr } = await embedded.restart('SIGTERM');
  expect(code).toBe(0);
  const lines = stderr.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ runId: id, outcome: 'released' }),
  );

  blocked.open();
  await expectCompleteResult(embedded.api, id, blocked.urls);
  expect(findLogRecords(embedded.server, 'run started')).toMatchObject([{ runId: id, attempt: 1 }]);
});

test('MAPMILL_RETENTION_DAYS deletes only the runs that are older', async () => {
  const create = (key) =>
    embedded.api.post('/runs', { url: site.origin }, { 'idempotency-key': key });
  const ids = {};
  for (const [key, age] of Object.entries({ old: '25 hours', recent: '23 hours' })) {
    ids[key] = (await create(key)).body.id;
    await embedded.api.waitForRun(ids[key]);
    await embedded.query(
      `WITH run AS (UPDATE runs SET completed_at = now() - $1::interval WHERE id = $2)
       UPDATE idempotency_keys SET created_at = now() - $1::interval WHERE key = $3`,
      [age, ids[key], key],
    );
  }
  await embedded.restart();
  expect((await create('old')).body.id).toBe(ids.old);
  const { total } = (await embedded.api.get('/runs')).body;

  await embedded.restart('SIGTERM', { MAPMILL_RETENTION_DAYS: '1' });
  await waitUntil(async () => (await embedded.api.get(`/runs/${ids.old}`)).status === 404);
  expect((await embedded.api.get('/runs')).body.total).toBe(total - 1);
  expect((await create('recent')).body.id).toBe(ids.recent);
});

test('a run whose proxy plan was removed fails without a direct connection', async () => {
  const plans = JSON.stringify([{ name: 'Premium', url: await findClosedOrigin() }]);
  const untouched = await startListedSite(3);
  onTestFinished(untouched.close);
  const api = await startProcess('api', { ...embedded.env, MAPMILL_PROXY_PLANS: plans });
  onTestFinished(() => api.stop());

  const run = await api.api.map(untouched.origin, { proxy: { type: 'Premium' } });
  expect(run).toMatchObject({ status: 'failed', error_code: 'INVALID_PROXY_TYPE' });
  expect(untouched.requests).toEqual([]);
});

test('a fatal error in the embedded database ends the server with its cause, and loses nothing', async () => {
  const run = await embedded.api.map(site.origin);
  const fatal = embedded.query('SET exit_on_error = on; SELECT 1 / 0');
  await expect(fatal).rejects.toThrow(/terminated|ECONNRESET/);

  const { code, stderr } = await embedded.server.exited;
  expect(code).toBe(1);
  expect(stderr).toContain('has stopped: division by zero');
  await embedded.restart();
  expect(await embedded.api.waitForRun(run.id)).toEqual(run);
});
