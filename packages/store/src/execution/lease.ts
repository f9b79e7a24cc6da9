import type { MapProgress } from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { BOOLEAN, INT, TIME } from '../database/sql-types.ts';
import { createConditionTag, type RunCondition } from '../runs/run-condition.ts';

/** One attempt at a run: the payload of a job, and the fencing token of every worker write. */
export interface RunAttempt {
  runId: string;
  workspaceId: string;
  epoch: number;
}

/** An SQL condition that is true while the attempt owns the run's lease. */
export function buildLeaseCondition(db: Database, { runId, epoch }: RunAttempt): RunCondition {
  return createConditionTag(
    db,
  )`id = ${runId}::uuid AND epoch = ${epoch}::int AND status = 'processing'`;
}

/** SQL for `now()` plus `milliseconds`. The database's clock is the only one that workers share. */
export function buildFutureTimestamp(db: Database, milliseconds: number) {
  return db.raw.sql`now() + ${milliseconds}::int * interval '1 millisecond'`.returns(TIME);
}

/**
 * Renews leases, records progress, and returns the attempts that have lost their lease or must stop.
 *
 * Locked rows are skipped, because waiting could deadlock with `cancelBatch`. The lock's owner
 * either ends the attempt or renews its lease.
 */
export async function renewLeases<Attempt extends RunAttempt & { progress: MapProgress }>(
  db: Database,
  attempts: readonly Attempt[],
  leaseMs: number,
): Promise<{ lost: Attempt[]; stopped: Attempt[] }> {
  const heartbeats = attempts.map(({ runId, epoch, progress }, index) => {
    return { id: runId, epoch, progress, index };
  });
  const rows = await db.query(
    db.raw.sql`
      WITH heartbeats AS (
        SELECT * FROM json_to_recordset(${JSON.stringify(heartbeats)}::json)
          AS heartbeats (id uuid, epoch int, progress json, index int)
      ), unlocked AS (
        SELECT id, heartbeats.progress FROM runs JOIN heartbeats USING (id, epoch)
        WHERE status = 'processing' FOR NO KEY UPDATE OF runs SKIP LOCKED
      ), renewed AS (
        UPDATE runs SET progress = unlocked.progress, updated_at = now(),
          lease_expires_at = ${buildFutureTimestamp(db, leaseMs)}
        FROM unlocked WHERE runs.id = unlocked.id
      )
      SELECT index, runs.id IS NULL AS "isLost" FROM heartbeats LEFT JOIN runs
        ON runs.id = heartbeats.id AND runs.epoch = heartbeats.epoch AND status = 'processing'
      WHERE runs.id IS NULL OR stop_requested`
      .returnsRow({ index: INT, isLost: BOOLEAN })
      .build(),
  );
  const selectAttempts = (isLost: boolean) =>
    rows.flatMap((row) => (row.isLost === isLost && attempts[row.index]) || []);
  return { lost: selectAttempts(true), stopped: selectAttempts(false) };
}

/** Resets the run to pending without incrementing `lost_attempts`. */
export function releaseRun(db: Database, attempt: RunAttempt): Promise<boolean> {
  return resetToPending(db, buildLeaseCondition(db, attempt), 0);
}

/** A run with a checkpoint continues from it, so it keeps `progress` and `started_at`. */
export async function resetToPending(
  db: Database,
  condition: RunCondition,
  lostAttempts: 0 | 1,
): Promise<boolean> {
  const rows = await db.query(
    db.raw.sql`
      UPDATE runs SET
        status = 'pending', epoch = epoch + 1, lost_attempts = lost_attempts + ${lostAttempts}::int,
        slot = NULL, worker_id = NULL, lease_expires_at = NULL, updated_at = now(),
        progress = CASE WHEN checkpoint_length > 0 THEN progress END,
        started_at = CASE WHEN checkpoint_length > 0 THEN started_at END
      WHERE ${condition} RETURNING epoch`
      .returnsRow({ epoch: INT })
      .build(),
  );
  return rows.length > 0;
}
