import { randomUUID } from 'node:crypto';
import { removeWorker, reportWorker } from '@mapmill/store';
import type { WorkerContext } from './context.ts';
import { sleepUnlessAborted, runPeriodically } from './repeat.ts';
import { getHeartbeatIntervalMs } from './settings.ts';

const MAX_INTERVAL_MS = 2000;

/**
 * Registers this worker in the `workers` table, which `/readyz` reads, and returns a function that
 * deregisters it. Database errors are ignored here because the sweep logs them.
 */
export async function registerWorker(
  { db, settings }: WorkerContext,
  getQueueError: () => string | undefined,
): Promise<() => Promise<void>> {
  const id = randomUUID();
  const intervalMs = Math.min(getHeartbeatIntervalMs(settings), MAX_INTERVAL_MS);
  const report = () =>
    reportWorker(db, { id, queueError: getQueueError() }, intervalMs * 5).catch(() => {});

  await report();
  const stopController = new AbortController();
  const { signal } = stopController;
  const reporting = sleepUnlessAborted(intervalMs, signal).then(() =>
    runPeriodically(intervalMs, signal, report),
  );
  return async () => {
    stopController.abort();
    await reporting;
    await removeWorker(db, id).catch(() => {});
  };
}
