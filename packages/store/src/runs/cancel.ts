import type { Database } from '../database/connect.ts';
import { endRuns } from './end-runs.ts';
import { buildIdCondition, createConditionTag } from './run-condition.ts';

const CANCELLED = { status: 'cancelled' } as const;

/** Cancels the active runs among `ids`, and returns their count. */
export async function cancelRuns(
  db: Database,
  workspaceId: string,
  ids: readonly string[],
): Promise<number> {
  return (await endRuns(db, workspaceId, buildIdCondition(db, ids), CANCELLED)).length;
}

/** Returns false if the run is missing or has already ended. */
export async function cancelRun(db: Database, workspaceId: string, id: string): Promise<boolean> {
  return (await cancelRuns(db, workspaceId, [id])) > 0;
}

/** Cancels the run only if it is pending, and returns whether it did. */
export async function cancelPendingRun(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<boolean> {
  const condition = createConditionTag(db)`id = ${id}::uuid AND status = 'pending'`;
  return (await endRuns(db, workspaceId, condition, CANCELLED)).length > 0;
}

export async function cancelBatch(db: Database, workspaceId: string, id: string): Promise<void> {
  await endRuns(db, workspaceId, createConditionTag(db)`batch_id = ${id}::uuid`, CANCELLED);
}
