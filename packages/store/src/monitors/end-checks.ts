import { CHECKS_WITH_RUNS } from '@mapmill/contracts';
import type { Database, Queryable } from '../database/connect.ts';
import { TEXT, toNullableText, UUID } from '../database/sql-types.ts';
import { deleteBatch } from '../runs/delete.ts';
import { queryChecks } from './checks.ts';

/**
 * Ends the checks that have no site left to compare, for `monitorId` or for all monitors, and
 * schedules their webhooks in the same statement. `recordComparison` cannot do this: two concurrent
 * calls for a check's last sites would each see the other site as uncompared.
 */
export async function endChecks(db: Queryable, monitorId?: string) {
  return db.query(
    db.raw.sql`
      WITH done AS (
        SELECT id FROM monitor_checks AS active
        WHERE status = 'processing' AND monitor_id = coalesce(${toNullableText(monitorId)}::uuid, monitor_id)
          AND NOT EXISTS (
            SELECT FROM monitor_sites WHERE monitor_id = active.monitor_id AND run_id IS NOT NULL
          )
        FOR NO KEY UPDATE SKIP LOCKED
      ), ended AS (
        UPDATE monitor_checks AS checks SET
          status = CASE
            WHEN mapped_sites > 0 THEN 'completed'
            WHEN error_code IS NULL OR error_code = 'RUN_CANCELLED' AND NOT EXISTS (
              SELECT FROM runs WHERE batch_id = checks.batch_id AND status <> 'cancelled'
            ) THEN 'cancelled'
            ELSE 'failed' END,
          total = (SELECT sum(total) FROM monitor_sites WHERE monitor_id = checks.monitor_id),
          completed_at = now()
        FROM done, monitors WHERE checks.id = done.id AND monitors.id = monitor_id
        RETURNING checks.*, workspace_id, webhook_url
      ), events AS (
        INSERT INTO webhooks (id, workspace_id, check_id, type, url, status, next_attempt_at)
        SELECT gen_random_uuid(), workspace_id, id, type, webhook_url, 'pending', now()
        FROM ended, LATERAL (
          VALUES ('monitor.changed', added + removed + changed + unlisted > 0),
            ('monitor.failing', newly_failing IS NOT NULL)
        ) AS event (type, applies)
        WHERE applies AND webhook_url IS NOT NULL
      )
      SELECT id AS "checkId", monitor_id AS "monitorId", workspace_id AS "workspaceId", status
      FROM ended`
      .returnsRow({ checkId: UUID, monitorId: UUID, workspaceId: UUID, status: TEXT })
      .build(),
  );
}

/** Deletes the batches of all but the monitor's last few checks. */
export async function deleteOldCheckRuns(
  db: Database,
  workspaceId: string,
  monitorId: string,
): Promise<void> {
  const older = await queryChecks(db, monitorId)
    .where((check) => check.batchId.isNotNull())
    .select('batchId')
    .offset(CHECKS_WITH_RUNS)
    .all();
  for (const { batchId } of older) {
    if (batchId) await deleteBatch(db, workspaceId, batchId);
  }
}
