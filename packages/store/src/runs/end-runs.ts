import type { MapErrorCode } from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { RUN_ENDED_CHANNEL } from '../database/listener.ts';
import { toNullableText, UUID } from '../database/sql-types.ts';
import type { RunCondition } from './run-condition.ts';

export type Termination =
  | { status: 'cancelled' }
  | { status: 'failed'; errorCode: MapErrorCode; message: string };

const REFUND_NOTES = { cancelled: 'The map was cancelled.', failed: 'The map failed.' };

/**
 * Cancels or fails the workspace's active runs that match `condition`, and returns their IDs. One
 * statement refunds them, deletes their chunks, schedules their webhooks and notifies listeners.
 * A resumed run returns its checkpoint to its predecessor, which can then be continued again.
 *
 * The UPDATE reads the workspace's ID from the locking query, so that the workspace is always
 * locked before a run.
 */
export async function endRuns(
  db: Database,
  workspaceId: string,
  condition: RunCondition,
  termination: Termination,
): Promise<string[]> {
  const failure = termination.status === 'failed' ? termination : undefined;
  const rows = await db.query(
    db.raw.sql`
      WITH workspace AS (
        SELECT id FROM workspaces WHERE id = ${workspaceId}::uuid FOR NO KEY UPDATE
      ), ended AS (
        UPDATE runs SET
          status = ${termination.status}, outcome = ${termination.status},
          error_code = ${toNullableText(failure?.errorCode)},
          last_error = ${toNullableText(failure?.message)}, credits_millis = 0,
          slot = NULL, lease_expires_at = NULL, completed_at = now(), updated_at = now()
        WHERE workspace_id = (SELECT id FROM workspace)
          AND status IN ('pending', 'processing') AND (${condition})
        RETURNING id, retry_of, is_resumed, checkpoint_length
      ), predecessor AS (
        UPDATE runs SET checkpoint_epoch = runs.epoch, checkpoint_length = ended.checkpoint_length
        FROM ended WHERE ended.is_resumed AND runs.id = ended.retry_of
        RETURNING runs.id, ended.id AS successor_id
      ), checkpoint_returned AS (
        UPDATE checkpoint_chunks SET run_id = predecessor.id
        FROM predecessor WHERE run_id = predecessor.successor_id
      ), checkpoint_erased AS (
        DELETE FROM checkpoint_chunks WHERE run_id = ANY (ARRAY(
          SELECT id FROM ended WHERE checkpoint_length > 0
          EXCEPT SELECT successor_id FROM predecessor
        ))
      ), refunds AS (
        INSERT INTO ledger (workspace_id, kind, amount_millis, metered, run_id, url, note)
        SELECT workspace_id, 'refund', -amount_millis, metered, run_id, url, ${REFUND_NOTES[termination.status]}
        FROM ledger
        WHERE kind = 'charge' AND run_id IN (SELECT id FROM ended)
        RETURNING amount_millis, metered
      ), balance AS (
        UPDATE workspaces SET balance_millis = balance_millis + refund.millis
        FROM (SELECT sum(amount_millis) AS millis FROM refunds WHERE metered) AS refund
        WHERE id = ${workspaceId}::uuid AND refund.millis > 0
      ), erased AS (
        DELETE FROM link_chunks WHERE run_id IN (SELECT id FROM ended)
      ), due AS (
        UPDATE webhooks SET status = 'pending', next_attempt_at = now()
        WHERE run_id IN (SELECT id FROM ended)
      )
      SELECT id FROM ended, pg_notify(${RUN_ENDED_CHANNEL}, id::text)`
      .returnsRow({ id: UUID })
      .build(),
  );
  return rows.map((row) => row.id);
}
