import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { createApiClient, startProcess } from '../support/server.ts';
import { queryDatabase } from '../support/services.ts';

const DUMPS = new URL('dumps/', import.meta.url);
const read = (name) => readFileSync(new URL(name, DUMPS), 'utf8');

export const versions = readdirSync(DUMPS).flatMap((name) => /^(.*)\.sql$/.exec(name)?.[1] ?? []);

export const loadDump = (version, connectionString) =>
  queryDatabase(connectionString, read(`${version}.sql`));

/**
 * Starts an API and a worker on a loaded dump, and verifies that all data is readable and usable.
 */
export async function expectDumpToMigrate(version, databaseEnv) {
  const {
    answers: responses,
    readerKey,
    revokedKey,
    largeRun,
    pendingRun,
  } = JSON.parse(read(`${version}.json`));
  // With no allowed networks, the pending run fails without opening a connection.
  const env = { ...databaseEnv, MAPMILL_ALLOW_NETWORKS: '' };
  const { api, origin, stop } = await startProcess('api', env);
  onTestFinished(() => stop());

  // Release 0.2.0 listed the batches of checks, which are now available only by ID.
  const listing = responses['/batches'];
  const isCheck = ({ name }) => name?.startsWith('Check of ');
  for (const batch of listing.batches.filter(isCheck)) responses[`/batches/${batch.id}`] = batch;
  listing.batches = listing.batches.filter((batch) => !isCheck(batch));
  listing.total = listing.batches.length;

  for (const [path, response] of Object.entries(responses)) {
    expect((await api.get(path)).body, path).toMatchObject(response);
  }
  const exported = await createApiClient(origin, readerKey).get(
    `/runs/${largeRun}/export?format=txt`,
  );
  const paths = exported.text
    .trimEnd()
    .split('\n')
    .map((url) => new URL(url).pathname);
  expect(paths).toEqual(Array.from({ length: 2100 }, (_, index) => `/${index}`));
  expect((await createApiClient(origin, revokedKey).get('/account')).status).toBe(401);

  const [first] = Object.values(responses);
  const request = { url: first.url.slice(0, -1), webhook: { url: first.webhook.url } };
  expect((await api.post('/runs', request, { 'idempotency-key': 'first' })).body.id).toBe(first.id);
  const [batch] = (await api.get('/batches')).body.batches;
  expect(batch.outcomes).toMatchObject({ ok: 1, failed: 1 });
  expect((await api.get(`/batches/${batch.id}/export?format=txt`)).text).toContain('/about');
  expect((await api.get('/credits')).body.entries[0].url).toBe(first.url);

  const worker = await startProcess('worker', env);
  onTestFinished(() => worker.stop());
  expect(await api.waitForRun(pendingRun)).toMatchObject({ error_code: 'ADDRESS_BLOCKED' });
  expect((await api.get('/credits')).body.balance).toBe(responses['/credits'].balance + 1);
  expect((await api.post(`/runs/${largeRun}/retry`)).status).toBe(201);
}
