import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  createRun,
  expectCompleteResult,
  findLogRecords,
  MAXIMUM_LIMITS,
  SHORT_TIMERS,
} from '../../fleet/support.ts';
import { waitUntil } from '../../support/server.ts';
import { useRelay } from './relay.ts';
import { useFleet, useSite } from './use-fleet.ts';

const fleet = useFleet();
const LISTEN = /LISTEN mapmill/;

const waitUntilReady = ({ api, origin }) =>
  waitUntil(async () => (await api.get(`${origin}/readyz`)).status === 200);

test.for([
  ['Redis', {}],
  ['Postgres', { REDIS_URL: '' }],
])('with the queue on %s, an outage longer than a lease costs no attempt', async ([, queue]) => {
  const [endsDuring, endsAfter] = await Promise.all([useSite(), useSite()]);
  const [server, ...workers] = await Promise.all([
    fleet.startApi(queue),
    fleet.startWorker(queue),
    fleet.startWorker(queue),
  ]);
  const { api } = server;
  const ids = [await createRun(api, endsDuring), await createRun(api, endsAfter)];
  await Promise.all([endsDuring.reached(), endsAfter.reached()]);

  await fleet.postgres.stop('SIGQUIT');
  endsDuring.open();
  // The length of the outage is the condition under test.
  await sleep(Number(SHORT_TIMERS.MAPMILL_LEASE_MS));
  await fleet.postgres.start();
  await waitUntilReady(server);

  await expectCompleteResult(api, ids[0], endsDuring.urls);
  await expectCompleteResult(api, await createRun(api, endsDuring), endsDuring.urls);
  endsAfter.open();
  await expectCompleteResult(api, ids[1], endsAfter.urls);
  expect(workers.flatMap((worker) => findLogRecords(worker, 'lease expired'))).toEqual([]);
});

test('processes that start before Postgres wait for it', async () => {
  const site = await useSite({ open: true });
  await fleet.postgres.stop();
  const relay = await useRelay(fleet.postgres.url);
  const starting = Promise.all([fleet.startApi({ DATABASE_URL: relay.url }), fleet.startWorker()]);
  await waitUntil(() => relay.count(/(?:)/) >= 2);
  await fleet.postgres.start();

  const [{ api }] = await starting;
  await expectCompleteResult(api, await createRun(api, site), site.urls);
});

test('a long poll returns after the LISTEN connection was silently dropped', async () => {
  const site = await useSite();
  const relay = await useRelay(fleet.postgres.url);
  const [{ api }] = await Promise.all([
    fleet.startApi({ DATABASE_URL: relay.url }),
    fleet.startWorker(),
  ]);
  const id = await createRun(api, site);
  const pendingResponse = api.get(`/runs/${id}?wait=300`);
  await Promise.all([site.reached(), waitUntil(() => relay.count(LISTEN))]);

  relay.silence(LISTEN);
  site.open();
  expect((await pendingResponse).body).toMatchObject({ status: 'completed' });
});

test("a cancel stops the map though the worker's LISTEN connection was silently dropped", async () => {
  const site = await useSite();
  const relay = await useRelay(fleet.postgres.url);
  const [{ api }, worker] = await Promise.all([
    fleet.startApi(),
    fleet.startWorker({ DATABASE_URL: relay.url }),
  ]);
  const id = await createRun(api, site);
  await Promise.all([site.reached(), waitUntil(() => relay.count(LISTEN))]);

  relay.silence(LISTEN);
  await api.post(`/runs/${id}/cancel`);
  const record = await waitUntil(() => findLogRecords(worker, 'run ended')[0]);
  expect(record).toMatchObject({ runId: id, outcome: 'revoked' });
});

test('a lost response to a claim or a completion costs no run of a batch an attempt', async () => {
  const site = await useSite({ open: true });
  const relay = await useRelay(fleet.postgres.url);
  const env = { MAPMILL_WORKSPACE_CONCURRENCY: '2' };
  const [{ api }, worker] = await Promise.all([
    fleet.startApi(env),
    fleet.startWorker({ ...env, DATABASE_URL: relay.url }),
  ]);
  const remaining = relay.dropResponseOnce([/status = 'processing', slot/, /link_count = result/]);

  const urls = Array(5).fill(site.origin);
  const { body: batch } = await api.post('/batches', { urls, config: MAXIMUM_LIMITS });
  for (const id of batch.run_ids) await expectCompleteResult(api, id, site.urls);

  expect([...remaining]).toEqual([]);
  expect(findLogRecords(worker, 'run started').map(({ attempt }) => attempt)).toEqual([
    1, 1, 1, 1, 1,
  ]);
});
