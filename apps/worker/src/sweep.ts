import {
  deleteExpiredRecords,
  deleteOldChanges,
  deleteOldRuns,
  findWorkspacesWithPendingRuns,
  reclaimExpiredLeases,
} from '@mapmill/store';
import type { WorkerContext } from './context.ts';
import { runPeriodically } from './repeat.ts';

const CLEAN_UP_INTERVAL_MS = 600_000;

/** Reclaims expired leases and enqueues due runs, until `signal` aborts. */
export function runSweepLoop(
  { db, settings, logger, metrics }: WorkerContext,
  dispatch: (workspaceId: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const { leaseMs, sweepMs } = settings;
  let lastSuccessAt = -Infinity;
  let connectedSince = 0;
  let isFailing = false;

  async function sweep(): Promise<void> {
    const workspaceIds = await findWorkspacesWithPendingRuns(db);
    workspaceIds.forEach(dispatch);

    // After a database outage every lease has expired. Live workers get time to renew theirs.
    const now = performance.now();
    if (now - lastSuccessAt > sweepMs + leaseMs / 2) connectedSince = now;
    lastSuccessAt = now;
    if (now - connectedSince < leaseMs / 2) return;

    for (const { runId, workspaceId, epoch, outcome } of await reclaimExpiredLeases(db)) {
      logger.warn({ runId, workspaceId, epoch, outcome }, 'lease expired');
      metrics.expiredLeases.inc({ outcome });
      dispatch(workspaceId);
    }
  }

  return runPeriodically(sweepMs, signal, async () => {
    try {
      await sweep();
      if (isFailing) logger.info('sweep recovered');
      isFailing = false;
    } catch (error) {
      if (!isFailing) logger.error({ err: error }, 'sweep failed');
      isFailing = true;
      lastSuccessAt = -Infinity;
    }
  });
}

/** Applies retention, and deletes expired sessions and idempotency keys, until `signal` aborts. */
export function runCleanupLoop(
  { db, settings: { retentionDays }, logger }: WorkerContext,
  signal: AbortSignal,
): Promise<void> {
  async function cleanUp(): Promise<void> {
    while (retentionDays > 0 && !signal.aborted) {
      const runs = await deleteOldRuns(db, retentionDays);
      if (runs === 0) break;
      logger.info({ runs }, 'old runs deleted');
    }
    await deleteExpiredRecords(db, retentionDays);
    await deleteOldChanges(db);
  }

  return runPeriodically(CLEAN_UP_INTERVAL_MS, signal, () =>
    cleanUp().catch((error: unknown) => logger.warn({ err: error }, 'clean-up failed')),
  );
}
