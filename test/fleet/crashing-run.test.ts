import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { waitUntil } from '../support/server.ts';
import { startEmbedded } from './embedded.ts';
import {
  createRun,
  expectCompleteResult,
  findLogRecords,
  readRun,
  startPartlyBlockedSite,
} from './support.ts';

let embedded;
beforeAll(async () => (embedded = await startEmbedded()));
afterAll(() => embedded.stop());

test('a run that crashes every process fails with WORKER_LOST, and other runs complete', async () => {
  const { server, api } = embedded;
  const [crashing, other] = await Promise.all([startPartlyBlockedSite(), startPartlyBlockedSite()]);
  onTestFinished(() => Promise.all([crashing.close(), other.close()]));
  const crashingId = await createRun(api, crashing);
  const otherId = await createRun(api, other);
  const waitForLogRecord = (message, index) =>
    waitUntil(
      () => findLogRecords(server, message).filter(({ runId }) => runId === crashingId)[index],
    );

  for (const attempt of [1, 2]) {
    await Promise.all([crashing.reached(attempt), other.reached(attempt)]);
    process.kill((await waitForLogRecord('run started', attempt - 1)).pid, 'SIGKILL');
    expect(await readRun(api, crashingId)).toMatchObject({ status: 'processing' });
  }
  await Promise.all([crashing.reached(3), other.reached(3)]);
  process.kill((await waitForLogRecord('run isolated', 0)).childPid, 'SIGKILL');

  expect(await api.waitForRun(crashingId)).toMatchObject({
    status: 'failed',
    error_code: 'WORKER_LOST',
    credits_used: 0,
  });
  other.open();
  await expectCompleteResult(api, otherId, other.urls);
  expect(findLogRecords(server, 'restarting the worker')).toHaveLength(2);
});

test('killing the server ends its worker and its connections to sites', async () => {
  const site = await startPartlyBlockedSite();
  onTestFinished(site.close);
  await createRun(embedded.api, site);
  await site.reached();

  // This waits for every process that shares the server's standard error.
  expect(await embedded.server.stop('SIGKILL')).toMatchObject({ signal: 'SIGKILL' });
  await waitUntil(() => site.openConnections() === 0);
});
