import type { Database } from '../database/connect.ts';
import { INT } from '../database/sql-types.ts';
import { cancelBatch } from './cancel.ts';
import { buildIdCondition } from './run-condition.ts';

/** Small, because a delete cascades to the link chunks and blocks the workspace's admissions. */
export const RUNS_PER_DELETE = 100;

/** Deletes the ended runs among `ids` with their links, and returns their count. */
export async function deleteRuns(
  db: Database,
  workspaceId: string,
  ids: readonly string[],
): Promise<number> {
  let deleted = 0;
  for (let start = 0; start < ids.length; start += RUNS_PER_DELETE) {
    deleted += await deleteRunGroup(db, workspaceId, ids.slice(start, start + RUNS_PER_DELETE));
  }
  return deleted;
}

/** Cancels and deletes a batch and its runs. Returns false if the batch does not exist. */
export async function deleteBatch(db: Database, workspaceId: string, id: string): Promise<boolean> {
  const { Batch, Run, Webhook } = db.orm.public;
  // Deleted first, so that the cancel does not trigger `batch.completed`.
  await Webhook.where({ workspaceId, batchId: id }).deleteAndCount();
  const deleteBatchRuns = async (): Promise<void> => {
    await cancelBatch(db, workspaceId, id);
    const runs = await Run.where({ workspaceId, batchId: id }).select('id').all();
    await deleteRuns(
      db,
      workspaceId,
      runs.map((run) => run.id),
    );
  };

  // The batch is deleted last, so that an interrupted delete can be repeated.
  await deleteBatchRuns();
  const existed = (await Batch.where({ workspaceId, id }).deleteAndCount()) > 0;
  // A retry may have added runs meanwhile.
  await deleteBatchRuns();
  return existed;
}

async function deleteRunGroup(
  db: Database,
  workspaceId: string,
  ids: readonly string[],
): Promise<number> {
  const [row] = await db.query(
    db.raw.sql`
      WITH workspace AS (
        SELECT id FROM workspaces WHERE id = ${workspaceId}::uuid FOR NO KEY UPDATE
      ), deleted AS (
        DELETE FROM runs
        WHERE workspace_id = (SELECT id FROM workspace)
          AND status NOT IN ('pending', 'processing') AND ${buildIdCondition(db, ids)}
        RETURNING id
      ), counted AS (
        UPDATE workspaces SET run_count = run_count - (SELECT count(*) FROM deleted)
        WHERE id = ${workspaceId}::uuid
      )
      SELECT count(*)::int AS count FROM deleted`
      .returnsRow({ count: INT })
      .build(),
  );
  return row?.count ?? 0;
}
