import { expect, test } from 'vitest';
import { createRun, expectCompleteResult, readRun } from '../../fleet/support.ts';
import { waitUntil } from '../../support/server.ts';
import { useRelay } from './relay.ts';
import { useFleet, useSite } from './use-fleet.ts';

const fleet = useFleet();

test('a run survives its API being killed between the commit and the enqueue', async () => {
  const site = await useSite({ open: true });
  const relay = await useRelay(fleet.redis.url);
  const toKill = await fleet.startApi({ REDIS_URL: relay.url });
  relay.silence(/./);
  const id = await createRun(toKill.api, site);
  await toKill.stop('SIGKILL');

  const [{ api }] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  await expectCompleteResult(api, id, site.urls);
});

test('with Redis absent at boot, runs are accepted and finish once it is there', async () => {
  const site = await useSite({ open: true });
  await fleet.redis.stop();
  const [{ api, origin }] = await Promise.all([fleet.startApi(), fleet.startWorker()]);

  const id = await createRun(api, site);
  const health = await api.get(`${origin}/readyz`);
  expect(health).toMatchObject({ status: 200, body: { status: 'degraded', queue: 'failing' } });
  expect(health.text).not.toContain(String(fleet.redis.port));
  expect(await readRun(api, id)).toMatchObject({ status: 'pending' });
  await fleet.redis.start();
  await expectCompleteResult(api, id, site.urls);
});

test.for(['flush', 'restart'])('queued and executing runs survive a Redis %s', async (outage) => {
  const site = await useSite();
  const [{ api }] = await Promise.all([
    fleet.startApi(),
    fleet.startWorker({ MAPMILL_WORKER_CONCURRENCY: '1' }),
  ]);
  const ids = [await createRun(api, site), await createRun(api, site), await createRun(api, site)];
  await site.reached();

  await fleet.redis[outage]();
  site.open();
  for (const id of ids) await expectCompleteResult(api, id, site.urls);
});

test('a worker whose Redis connections were silently dropped takes runs again', async () => {
  const site = await useSite({ open: true });
  const relay = await useRelay(fleet.redis.url);
  const [{ api }] = await Promise.all([
    fleet.startApi(),
    fleet.startWorker({ REDIS_URL: relay.url }),
  ]);
  await expectCompleteResult(api, await createRun(api, site), site.urls);

  relay.silence(/./);
  await expectCompleteResult(api, await createRun(api, site), site.urls);
});

test('the API and a worker stop cleanly while Redis is down, and release their run', async () => {
  const site = await useSite();
  const [server, worker] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  const id = await createRun(server.api, site);
  await site.reached();
  await fleet.redis.stop();

  expect(await worker.stop()).toMatchObject({ code: 0 });
  await waitUntil(async () => (await readRun(server.api, id)).status === 'pending');
  await server.api.post(`/runs/${id}/cancel`);
  expect(await server.stop()).toMatchObject({ code: 0 });
  await fleet.redis.start();
});
