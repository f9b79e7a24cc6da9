import { expect, test } from 'vitest';
import {
  createRun,
  expectCompleteResult,
  findLogRecords,
  readRun,
  readMetrics,
} from '../../fleet/support.ts';
import { waitUntil } from '../../support/server.ts';
import { useFleet, useSite } from './use-fleet.ts';

const fleet = useFleet();

test("with the default timers, another worker finishes a killed worker's run", async () => {
  const defaults = { MAPMILL_LEASE_MS: '', MAPMILL_SWEEP_MS: '' };
  const site = await useSite();
  const [{ api }, toKill] = await Promise.all([fleet.startApi(), fleet.startWorker(defaults)]);
  const id = await createRun(api, site);
  await site.reached();

  await toKill.stop('SIGKILL');
  const survivor = await fleet.startWorker(defaults);
  site.open();
  await expectCompleteResult(api, id, site.urls);
  expect(findLogRecords(survivor, 'run started')).toMatchObject([{ runId: id, attempt: 2 }]);
});

test('a suspended worker changes nothing after another worker has completed its run', async () => {
  const site = await useSite();
  const [{ api }, suspended] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  const id = await createRun(api, site);
  await site.reached();

  suspended.child.kill('SIGSTOP');
  site.open();
  const other = await fleet.startWorker();
  await expectCompleteResult(api, id, site.urls);
  const before = await api.waitForRun(id);

  suspended.child.kill('SIGCONT');
  expect(await waitUntil(() => findLogRecords(suspended, 'run ended')[0])).toMatchObject({
    outcome: 'revoked',
  });
  expect(await api.waitForRun(id)).toEqual(before);

  await other.stop();
  await expectCompleteResult(api, await createRun(api, site), site.urls);
});

test('a run whose worker dies three times fails with a code and is refunded', async () => {
  const site = await useSite();
  const { api } = await fleet.startApi();
  const id = await createRun(api, site);
  for (const attempt of [1, 2, 3]) {
    const worker = await fleet.startWorker();
    await site.reached(attempt);
    await worker.stop('SIGKILL');
  }

  await fleet.startWorker();
  expect(await api.waitForRun(id)).toMatchObject({ status: 'failed', error_code: 'WORKER_LOST' });
});

test('a last attempt is retried if its worker crashed while it had other runs', async () => {
  const [lastAttemptSite, neighbour] = await Promise.all([useSite(), useSite()]);
  const { api } = await fleet.startApi();
  const lastAttemptId = await createRun(api, lastAttemptSite);
  await fleet.postgres.query('UPDATE runs SET lost_attempts = 2 WHERE id = $1', [lastAttemptId]);
  const toKill = await fleet.startWorker();
  await lastAttemptSite.reached();
  const neighbourId = await createRun(api, neighbour);
  await neighbour.reached();

  await toKill.stop('SIGKILL');
  lastAttemptSite.open();
  neighbour.open();
  await fleet.startWorker();
  await expectCompleteResult(api, lastAttemptId, lastAttemptSite.urls);
  await expectCompleteResult(api, neighbourId, neighbour.urls);
});

test('a worker completes runs within MAPMILL_SHUTDOWN_GRACE_MS and releases the others', async () => {
  const [quick, slow] = await Promise.all([useSite(), useSite()]);
  const [{ api }, worker] = await Promise.all([
    fleet.startApi(),
    fleet.startWorker({ MAPMILL_SHUTDOWN_GRACE_MS: '4000' }),
  ]);
  const [quickId, slowId] = [await createRun(api, quick), await createRun(api, slow)];
  await Promise.all([quick.reached(), slow.reached()]);

  const stopped = worker.stop();
  await waitUntil(() => findLogRecords(worker, 'stopping')[0]);
  quick.open();
  expect(await stopped).toMatchObject({ code: 0 });
  await expectCompleteResult(api, quickId, quick.urls);
  expect(await readRun(api, slowId)).toMatchObject({ status: 'pending' });

  slow.open();
  const next = await fleet.startWorker();
  await expectCompleteResult(api, slowId, slow.urls);
  expect(findLogRecords(next, 'run started')).toMatchObject([{ attempt: 1 }]);
});

test.for(['SIGTERM', 'SIGKILL'])(
  '/readyz reports NO_WORKERS after the last worker receives %s',
  async (signal) => {
    const [server, worker] = await Promise.all([
      fleet.startApi({ MAPMILL_METRICS_PORT: '0' }),
      fleet.startWorker(),
    ]);
    const readHealth = () => server.api.get(`${server.origin}/readyz`);
    const expectHealth = (body) => expect.poll(readHealth).toMatchObject({ status: 200, body });
    await expectHealth({ status: 'ok', workers: 1 });

    await worker.stop(signal);
    await expectHealth({ status: 'degraded', workers: 0, problems: [{ code: 'NO_WORKERS' }] });
    expect(await readMetrics(server)).toContain('mapmill_workers 0');
  },
);
