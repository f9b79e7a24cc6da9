import type { Database } from '../database/connect.ts';
import { UUID } from '../database/sql-types.ts';
import { deleteRuns, RUNS_PER_DELETE } from '../runs/delete.ts';

const IDEMPOTENCY_KEY_DAYS = 7;

/** Deletes one page of runs that ended over `days` ago, and returns the count. Repeat until 0. */
export async function deleteOldRuns(db: Database, days: number): Promise<number> {
  const rows = await db.query(
    db.raw.sql`
      SELECT id, workspace_id FROM runs
      WHERE completed_at < now() - ${days}::int * interval '24 hours'
        AND NOT EXISTS (SELECT FROM webhooks WHERE run_id = runs.id AND status = 'pending')
        AND NOT EXISTS (
          SELECT FROM webhooks WHERE batch_id = runs.batch_id AND status IN ('waiting', 'pending')
        )
      ORDER BY completed_at LIMIT ${RUNS_PER_DELETE}::int`
      .returnsRow({ id: UUID, workspace_id: UUID })
      .build(),
  );

  let deleted = 0;
  for (const [workspaceId, runs] of Map.groupBy(rows, (row) => row.workspace_id)) {
    const ids = runs.map((run) => run.id);
    deleted += await deleteRuns(db, workspaceId, ids);
  }
  return deleted;
}

/** Deletes expired sessions, idempotency keys and host limits, and empty batches older than `retentionDays`. */
export async function deleteExpiredRecords(db: Database, retentionDays: number): Promise<void> {
  // A key must not outlive the runs that it would replay. Retention is a day or more.
  const keyDays = Math.min(retentionDays || Infinity, IDEMPOTENCY_KEY_DAYS);
  await db.execute(
    db.raw.sql`
      WITH keys AS (
        DELETE FROM idempotency_keys
        WHERE created_at < now() - ${keyDays}::int * interval '24 hours'
      ), limits AS (
        DELETE FROM host_limits WHERE expires_at < now()
      ), emptied AS (
        DELETE FROM batches WHERE ${retentionDays > 0}
          AND created_at < now() - ${retentionDays}::int * interval '24 hours'
          AND NOT EXISTS (SELECT FROM runs WHERE batch_id = batches.id)
      )
      DELETE FROM sessions WHERE expires_at < now()`
      .affectedCount()
      .build(),
  );
}
