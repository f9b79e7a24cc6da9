import type { Database } from '../database/connect.ts';
import { INT, nullable, TEXT, toNullableText, UUID } from '../database/sql-types.ts';
import { buildFutureTimestamp } from '../execution/lease.ts';

/** One attempt to deliver an event of a run, a batch or a monitor's check. */
export interface Delivery {
  id: string;
  workspaceId: string;
  runId: string | null;
  batchId: string | null;
  checkId: string | null;
  /** The event type, for a check. */
  type: string | null;
  url: string;
  secret: string;
  /** The secret before the last rotation, until it expires. */
  previousSecret: string | null;
  /** The attempt count, including this one. It is the fencing token of `recordDelivery`. */
  attempts: number;
}

/**
 * Schedules the webhooks of batches that have ended. Unlike a run's webhook, this cannot be part of
 * the final update: two runs that end concurrently would each see the other as active.
 */
export async function scheduleBatchWebhooks(db: Database): Promise<void> {
  await db.execute(
    db.raw.sql`
      UPDATE webhooks SET status = 'pending', next_attempt_at = now() WHERE id IN (
        SELECT id FROM webhooks WHERE status = 'waiting' AND batch_id IS NOT NULL AND NOT EXISTS (
          SELECT FROM runs WHERE batch_id = webhooks.batch_id AND status IN ('pending', 'processing')
        ) FOR NO KEY UPDATE SKIP LOCKED
      )`
      .affectedCount()
      .build(),
  );
}

export interface DeliveryClaim {
  limit: number;
  /** The delivery becomes due again if no outcome is recorded within this time. */
  leaseMs: number;
  exceptWorkspaceIds: readonly string[];
}

export async function claimDeliveries(
  db: Database,
  { limit, leaseMs, exceptWorkspaceIds }: DeliveryClaim,
): Promise<Delivery[]> {
  return db.query(
    db.raw.sql`
      WITH due AS (
        SELECT id FROM webhooks
        WHERE status = 'pending' AND next_attempt_at <= now()
          AND workspace_id <> ALL (${`{${exceptWorkspaceIds.join()}}`}::uuid[])
        ORDER BY next_attempt_at LIMIT ${limit}::int FOR NO KEY UPDATE SKIP LOCKED
      )
      UPDATE webhooks
      SET attempts = attempts + 1, next_attempt_at = ${buildFutureTimestamp(db, leaseMs)}
      FROM due, workspaces WHERE webhooks.id = due.id AND workspaces.id = workspace_id
      RETURNING webhooks.id, workspace_id AS "workspaceId", run_id AS "runId",
        batch_id AS "batchId", check_id AS "checkId", type, url, webhook_secret AS secret, attempts,
        CASE WHEN previous_webhook_secret_expires_at > now()
          THEN previous_webhook_secret END AS "previousSecret"`
      .returnsRow({
        id: UUID,
        workspaceId: UUID,
        runId: nullable(UUID),
        batchId: nullable(UUID),
        checkId: nullable(UUID),
        type: nullable(TEXT),
        url: TEXT,
        secret: TEXT,
        previousSecret: nullable(TEXT),
        attempts: INT,
      })
      .build(),
  );
}

export interface DeliveryOutcome {
  status: 'pending' | 'delivered' | 'failed';
  statusCode?: number | undefined;
  error?: string | undefined;
  /** For `pending`. */
  retryInMs?: number;
}

export async function recordDelivery(
  db: Database,
  delivery: Delivery,
  { status, statusCode, error, retryInMs = 0 }: DeliveryOutcome,
): Promise<void> {
  await db.execute(
    db.raw.sql`
      UPDATE webhooks SET
        status = ${status}, last_status_code = ${toNullableText(statusCode?.toString())}::int,
        last_error = ${toNullableText(error)},
        next_attempt_at = CASE WHEN ${status === 'pending'}
          THEN ${buildFutureTimestamp(db, retryInMs)} END,
        delivered_at = CASE WHEN ${status === 'delivered'} THEN now() END
      WHERE id = ${delivery.id}::uuid AND attempts = ${delivery.attempts}::int`
      .affectedCount()
      .build(),
  );
}
