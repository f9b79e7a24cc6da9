import { join } from 'node:path';
import { openEmbeddedDatabase } from '@mapmill/embedded-db';
import { connectDatabase, deleteOldRuns, findBatch } from '@mapmill/store';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { createMigratedDataDirectory } from '../support/data-directory.ts';
import { startServer, waitUntil } from '../support/server.ts';
import {
  buildPageUrls,
  buildSiteWithSitemap,
  buildUrlset,
  createGate,
  startSite,
} from '../support/site.ts';
import { expectError } from './support.ts';

let server, api;

beforeAll(async () => {
  server = await startServer();
  api = server.api;
});

afterAll(() => server.stop());

/** Starts a batch of one site with 5 pages, whose result is truncated to 3. */
async function startTruncatedBatch(fields = {}) {
  const site = await startSite({});
  onTestFinished(site.close);
  const buildSitemap = (count) => buildUrlset(buildPageUrls(site.origin, count));
  const setSitemap = (route) => (site.routes = buildSiteWithSitemap(site.origin, route));
  setSitemap(buildSitemap(5));
  const request = { urls: [site.origin], config: { limit: 3 }, ...fields };
  const { id, run_ids } = (await api.post('/batches', request)).body;
  await api.waitForRun(run_ids[0]);

  async function retry(runId, config) {
    const { body } = await api.post(`/runs/${runId}/retry`, { config });
    expect(body.batch_id).toBe(id);
    return body.id;
  }
  return {
    id,
    site,
    originalId: run_ids[0],
    setPageCount: (count) => setSitemap(buildSitemap(count)),
    retryAndWait: async (runId, config) => (await api.waitForRun(await retry(runId, config))).id,
    async startBlockedRetry(runId) {
      const gate = createGate(buildSitemap(5));
      setSitemap(gate.route);
      return { id: await retry(runId, { limit: 10 }), open: gate.open };
    },
    /** Checks that the listing, the counts and the download agree on the site's state. */
    async expectCurrentRun(runId, { outcome, urlCount, unusedRetries = 0 }) {
      const { runs, total } = (await api.get(`/runs?batch_id=${id}`)).body;
      expect([runs.map((run) => run.id), total]).toEqual([[runId], 1]);
      const batch = (await api.get(`/batches/${id}`)).body;
      expect(batch).toMatchObject({ total: 1, unused_retries: unusedRetries });
      expect(Object.entries(batch.outcomes).filter(([, count]) => count !== 0)).toEqual(
        outcome ? [[outcome, 1]] : [],
      );
      const { text } = await api.get(`/batches/${id}/export?format=txt`);
      expect(text.split('\n').length - 1).toBe(urlCount);
    },
  };
}

async function openDatabase(directory) {
  const embedded = await openEmbeddedDatabase(directory);
  const { db, close } = connectDatabase(embedded.connectionString, 1);
  onTestFinished(() => close().then(() => embedded.close()));
  return db;
}

const getReplacementId = async (id) => (await api.get(`/runs/${id}`)).body.replaced_by;
const TRUNCATED = { outcome: 'truncated', urlCount: 3 };
const KEPT = { ...TRUNCATED, unusedRetries: 1 };
const COMPLETE = { outcome: 'ok', urlCount: 5 };

test('a site keeps its result while a retry is active, and after it is cancelled', async () => {
  const batch = await startTruncatedBatch();
  const retry = await batch.startBlockedRetry(batch.originalId);
  await batch.expectCurrentRun(retry.id, { urlCount: 3 });
  const { headers } = await api.get(`/batches/${batch.id}/export`);
  expect([headers.get('x-truncated'), headers.get('x-complete')]).toEqual(['true', 'false']);
  expect(await getReplacementId(batch.originalId)).toBe(retry.id);
  const second = await api.post(`/runs/${batch.originalId}/retry`);
  expectError(second, 409, 'INVALID_RUN_STATE', new RegExp(retry.id));

  await api.post(`/batches/${batch.id}/cancel`);
  await batch.expectCurrentRun(batch.originalId, KEPT);
  expect(await getReplacementId(batch.originalId)).toBeUndefined();
  expect(await getReplacementId(retry.id)).toBe(batch.originalId);

  retry.open();
  const request = { outcomes: ['truncated', 'cancelled'], config: { limit: 10 } };
  const { run_ids } = (await api.post(`/batches/${batch.id}/retry`, request)).body;
  expect(run_ids).toHaveLength(1);
  await api.waitForRun(run_ids[0]);
  await batch.expectCurrentRun(run_ids[0], COMPLETE);
});

test('failed retries keep the result, which batch.completed reports each time', async () => {
  const events = [];
  const receiver = await startSite({
    '/hook': async (request, response) => {
      events.push(JSON.parse(Buffer.concat(await Array.fromAsync(request))));
      response.end();
    },
  });
  onTestFinished(receiver.close);
  const batch = await startTruncatedBatch({ webhook: { url: `${receiver.origin}/hook` } });
  await waitUntil(() => events.length === 1);
  await batch.site.close();

  const failedId = await batch.retryAndWait(batch.originalId);
  expect((await api.get(`/runs/${failedId}`)).body.status).toBe('failed');
  await batch.expectCurrentRun(batch.originalId, KEPT);
  await waitUntil(() => events.length === 2);
  expect(events[1].data).toMatchObject({
    outcomes: { truncated: 1, failed: 0 },
    unused_retries: 1,
  });

  await batch.retryAndWait(failedId);
  await api.delete(`/runs/${failedId}`);
  await batch.expectCurrentRun(batch.originalId, KEPT);
});

test('only an `ok` retry replaces a result that has more URLs', async () => {
  const batch = await startTruncatedBatch();
  await batch.retryAndWait(batch.originalId, { limit: 2 });
  await batch.expectCurrentRun(batch.originalId, KEPT);
  batch.site.routes = { '/': { status: 403, body: 'No' } };
  await batch.retryAndWait(batch.originalId);
  await batch.expectCurrentRun(batch.originalId, KEPT);

  batch.setPageCount(5);
  const largerId = await batch.retryAndWait(batch.originalId, { limit: 4 });
  await batch.expectCurrentRun(largerId, { outcome: 'truncated', urlCount: 4 });
  batch.setPageCount(1);
  const completeId = await batch.retryAndWait(largerId);
  await batch.expectCurrentRun(completeId, { outcome: 'ok', urlCount: 1 });
});

test('a retry of a replaced run stays in the batch, and deleting retries restores the previous run', async () => {
  const batch = await startTruncatedBatch();
  const firstId = await batch.retryAndWait(batch.originalId, { limit: 4 });
  const secondId = await batch.retryAndWait(batch.originalId, { limit: 10 });
  await batch.expectCurrentRun(secondId, COMPLETE);
  expect(await getReplacementId(firstId)).toBe(secondId);

  await api.delete(`/runs/${secondId}`);
  await batch.expectCurrentRun(firstId, { outcome: 'truncated', urlCount: 4 });
  await api.post('/runs/delete', { ids: [firstId] });
  await batch.expectCurrentRun(batch.originalId, TRUNCATED);
});

test('deleting the replaced run while its retry is active keeps the site in the batch', async () => {
  const batch = await startTruncatedBatch();
  const retry = await batch.startBlockedRetry(batch.originalId);
  await api.delete(`/runs/${batch.originalId}`);
  await batch.expectCurrentRun(retry.id, { urlCount: 0 });
  retry.open();
  await api.waitForRun(retry.id);
  await batch.expectCurrentRun(retry.id, COMPLETE);
});

test('a backup preserves the kept result, and retention deletes it without removing the site', async () => {
  const batch = await startTruncatedBatch();
  const retryId = await batch.retryAndWait(batch.originalId, { limit: 2 });
  const { workspace_id: workspaceId } = await api.waitForRun(retryId);
  const target = await createMigratedDataDirectory();
  onTestFinished(target.remove);
  const file = join(server.env.MAPMILL_DATA_DIR, 'test.backup');
  await server.admin(['backup', file]);
  await runCli(['restore', file], { env: { MAPMILL_DATA_DIR: target.path } });

  const db = await openDatabase(target.path);
  const expected = { total: 1, outcomes: { truncated: 1 }, unused_retries: 1 };
  expect(await findBatch(db, workspaceId, batch.id)).toMatchObject(expected);
  await db.orm.public.Run.where({ id: batch.originalId }).updateAndCount({
    completedAt: new Date(0),
  });
  expect(await deleteOldRuns(db, 30)).toBe(1);
  expect(await findBatch(db, workspaceId, batch.id)).toMatchObject({
    ...expected,
    unused_retries: 0,
  });
});

test('a run that version 0.2.0 replaced names its replacement, and is retried in its batch', async () => {
  const batch = await startTruncatedBatch();
  const firstId = await batch.retryAndWait(batch.originalId, { limit: 4 });
  const db = await openDatabase(server.env.MAPMILL_DATA_DIR);
  await db.orm.public.Run.where({ id: batch.originalId }).updateAndCount({ batchIndex: null });
  expect(await getReplacementId(batch.originalId)).toBe(firstId);
  const secondId = await batch.retryAndWait(batch.originalId, { limit: 10 });
  await batch.expectCurrentRun(secondId, COMPLETE);

  await api.post('/runs/delete', { ids: [firstId, secondId] });
  await batch.expectCurrentRun(await batch.retryAndWait(batch.originalId), TRUNCATED);
});
