import type { Database } from '../database/connect.ts';
import { INT } from '../database/sql-types.ts';

export interface QueueDepth {
  pending: number;
  processing: number;
  oldestPendingSeconds: number;
}

/**
 * Counts runs of all workspaces. The queue contains only the dispatch window, so this reads
 * Postgres.
 */
export function readQueueDepth(db: Database): Promise<QueueDepth> {
  return db
    .query(
      db.raw.sql`
        SELECT
          coalesce(sum(pending), 0)::int AS pending,
          coalesce(sum(processing), 0)::int AS processing,
          coalesce(extract(epoch FROM now() - min(oldest)), 0)::int AS "oldestPendingSeconds"
        FROM workspaces, LATERAL (
          SELECT count(*) FILTER (WHERE status = 'pending') AS pending,
            count(*) FILTER (WHERE status = 'processing') AS processing,
            min(created_at) FILTER (WHERE status = 'pending') AS oldest
          FROM runs WHERE workspace_id = workspaces.id AND status IN ('pending', 'processing')
        ) AS active`
        .returnsRow({ pending: INT, processing: INT, oldestPendingSeconds: INT })
        .build(),
    )
    .firstOrThrow();
}
