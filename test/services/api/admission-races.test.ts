import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  createTenant,
  findClosedOrigin,
  expectError,
  startHeldSite,
  startListedSite,
} from '../../api/support.ts';
import { createApiClient, waitUntil, startProcess } from '../../support/server.ts';
import { startServices } from '../../support/services.ts';

let services, apis, worker, site;

beforeAll(async () => {
  [services, site] = await Promise.all([startServices(), startListedSite(3)]);
  // Started concurrently on an empty database, so that migration and bootstrap race too.
  [worker, ...apis] = await Promise.all(
    ['worker', 'api', 'api'].map((command) => startProcess(command, services.env)),
  );
});

afterAll(async () => {
  await Promise.all([...apis, worker].map((process) => process.stop()));
  await Promise.all([services.stop(), site.close()]);
});

/**
 * Creates a workspace, and a function that sends `count` concurrent requests across both API
 * processes.
 */
async function createConcurrentTenant(credits) {
  const { api, key } = await createTenant(
    { origin: apis[0].origin, env: services.env },
    { credits },
  );
  const clients = apis.map(({ origin }) => createApiClient(origin, key));
  const runConcurrently = (count, call) =>
    Promise.all(Array.from({ length: count }, (_, index) => call(clients[index % 2], index)));
  return { api, runConcurrently };
}

async function expectLedgerToAgree(api, balance) {
  const credits = (await api.get('/credits?limit=1000')).body;
  expect(credits.balance).toBe(balance);
  expect(credits.entries.reduce((sum, entry) => sum + entry.amount, 0)).toBe(balance);
}

test('50 concurrent requests with one key make one run and one charge', async () => {
  const { api, runConcurrently } = await createConcurrentTenant(10);
  const responses = await runConcurrently(50, (client) =>
    client.post('/task', { attributes: { url: site.origin } }, { 'idempotency-key': 'once' }),
  );
  for (const { body } of responses) expect(body).toEqual(responses[0].body);
  expect(responses[0].body.result.data.total).toBe(3);
  expect((await api.get('/runs')).body.total).toBe(1);
  await expectLedgerToAgree(api, 9);
});

test('50 concurrent requests against a balance of 10 admit exactly 10', async () => {
  const { api, runConcurrently } = await createConcurrentTenant(10);
  const responses = await runConcurrently(50, (client) =>
    client.post('/task', { attributes: { url: site.origin } }),
  );
  const rejected = responses.filter((response) => response.status !== 200);
  expect(rejected).toHaveLength(40);
  for (const response of rejected) expectError(response, 402, 'INSUFFICIENT_CREDITS');
  await expectLedgerToAgree(api, 0);
});

test('ledger and balance agree when cancels, failures, deletes and a worker kill are concurrent', async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const { api, runConcurrently } = await createConcurrentTenant(100);
  const origins = [site.origin, await findClosedOrigin(), gatedSite.origin];
  const urls = Array.from({ length: 30 }, (_, index) => origins[index % 3]);
  const batch = (await api.post('/batches', { urls })).body;
  await gatedSite.reached;

  const charged = await runConcurrently(30, async (client, index) => {
    const single = (await client.post('/runs', { url: urls[index] })).body;
    const cancels = [single.id, single.id, batch.run_ids[index]].map((id) =>
      client.post(`/runs/${id}/cancel`),
    );
    if (index === 15)
      cancels.push(client.post(`/batches/${batch.id}/cancel`), worker.stop('SIGKILL'));
    for (const { status } of await Promise.all(cancels)) expect(status ?? 200).toBeLessThan(500);

    const runs = await Promise.all([single.id, batch.run_ids[index]].map(client.waitForRun));
    for (const { id } of runs) expect((await client.delete(`/runs/${id}`)).status).toBe(202);
    return runs.filter((run) => run.status === 'completed').length;
  });
  await expectLedgerToAgree(api, 100 - charged.reduce((sum, count) => sum + count));
  expect((await api.get('/runs')).body).toMatchObject({ runs: [], total: 0 });
});

test('returns 503 while Postgres is down, and recovers without a restart', async () => {
  const { api, origin } = apis[0];
  await services.postgres.stop();
  for (const response of [
    await api.post('/runs', { url: site.origin }),
    await api.get(`${origin}/readyz`),
  ]) {
    expectError(response, 503, 'SERVICE_UNAVAILABLE');
    expect(response.headers.get('retry-after')).toBe('1');
  }
  expect((await api.get(`${origin}/healthz`)).status).toBe(200);

  await services.postgres.start();
  await waitUntil(async () => (await api.get(`${origin}/readyz`)).status === 200);
  expect((await api.post('/runs', { url: site.origin })).status).toBe(200);
});
