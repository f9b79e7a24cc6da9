import type { Database } from '../database/connect.ts';
import { BOOLEAN, INT, UUID } from '../database/sql-types.ts';
import { endRuns } from '../runs/end-runs.ts';
import { createConditionTag } from '../runs/run-condition.ts';
import { buildLeaseCondition, resetToPending, type RunAttempt } from './lease.ts';

/** After this many lost attempts, a run is executed in a child process. */
export const SHARED_ATTEMPTS = 2;

// The limit for a run whose worker had other runs at every crash, e.g. when the machine ran out of
// memory.
const MAX_ATTEMPTS = 10;

export const WORKER_LOST_MESSAGE =
  'The process that mapped this site crashed on every attempt. The site may need more memory than a worker has.';

export interface ExpiredAttempt extends RunAttempt {
  outcome: 'pending' | 'failed';
}

/**
 * Resets runs with expired leases to pending. A run that lost its last attempt fails, unless its
 * worker had other runs too: any of them may have caused the crash. An attempt that appended to
 * the checkpoint is not counted.
 */
export async function reclaimExpiredLeases(db: Database): Promise<ExpiredAttempt[]> {
  const reclaimed: ExpiredAttempt[] = [];
  for (const { lostAttempts, wasAlone, madeProgress, ...attempt } of await findExpiredAttempts(
    db,
  )) {
    // The worker may have renewed the lease since it was found.
    const isExpired = createConditionTag(
      db,
    )`${buildLeaseCondition(db, attempt)} AND lease_expires_at < now()`;
    const wasLastAttempt = lostAttempts >= (wasAlone ? SHARED_ATTEMPTS : MAX_ATTEMPTS - 1);
    if (wasLastAttempt && !madeProgress) {
      const ended = await endRuns(db, attempt.workspaceId, isExpired, {
        status: 'failed',
        errorCode: 'WORKER_LOST',
        message: WORKER_LOST_MESSAGE,
      });
      if (ended.length > 0) reclaimed.push({ ...attempt, outcome: 'failed' });
    } else if (await resetToPending(db, isExpired, madeProgress ? 0 : 1)) {
      reclaimed.push({ ...attempt, outcome: 'pending' });
    }
  }
  return reclaimed;
}

// One worker's leases may expire in different sweeps. Clearing `worker_id` on all of them at the
// first expiry records for later sweeps that the worker had several runs.
async function findExpiredAttempts(db: Database) {
  return db.query(
    db.raw.sql`
      WITH shared AS (
        SELECT worker_id FROM runs WHERE status = 'processing'
        GROUP BY worker_id HAVING count(*) > 1 AND min(lease_expires_at) < now()
      ), marked AS (
        UPDATE runs SET worker_id = NULL WHERE id IN (
          SELECT id FROM runs WHERE status = 'processing' AND worker_id IN (SELECT * FROM shared)
          FOR NO KEY UPDATE SKIP LOCKED
        )
      )
      SELECT id AS "runId", workspace_id AS "workspaceId", epoch, lost_attempts AS "lostAttempts",
        checkpoint_epoch IS NOT DISTINCT FROM epoch AS "madeProgress",
        worker_id IS NOT NULL
          AND NOT EXISTS (SELECT FROM shared WHERE worker_id = runs.worker_id) AS "wasAlone"
      FROM runs WHERE status = 'processing' AND lease_expires_at < now()`
      .returnsRow({
        runId: UUID,
        workspaceId: UUID,
        epoch: INT,
        lostAttempts: INT,
        madeProgress: BOOLEAN,
        wasAlone: BOOLEAN,
      })
      .build(),
  );
}
