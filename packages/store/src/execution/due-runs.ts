import type { Database } from '../database/connect.ts';
import { BOOLEAN, INT, UUID } from '../database/sql-types.ts';
import { MAPPING_PAUSED } from '../workspaces/switches.ts';
import { buildLastCrawlSlot } from './crawl-slots.ts';
import type { RunAttempt } from './lease.ts';

export interface DueRun extends RunAttempt {
  isLong: boolean;
  /** The number of the workspace's runs that are processing, or due before this one. */
  runsAhead: number;
}

/**
 * The dispatch window: as many pending runs as the workspace has free slots, single runs first. An
 * eighth of the slots is reserved for single runs, so that they do not wait for a batch. Long crawls
 * have a window of their own over the crawl slots, so that they never delay another run's job.
 */
export async function findDueRuns(
  db: Database,
  workspaceId: string,
  defaultConcurrency: number,
): Promise<DueRun[]> {
  // With `=` instead of BETWEEN, Postgres may take the order from an index without `is_long`, and
  // scan the entire backlog for a kind of run that it does not contain.
  return db.query(
    db.raw.sql`
      WITH workspace AS MATERIALIZED (
        SELECT coalesce(concurrency, ${defaultConcurrency}::int) AS slots,
          ${buildLastCrawlSlot(db, defaultConcurrency)} AS last_crawl_slot
        FROM workspaces WHERE id = ${workspaceId}::uuid
          AND NOT EXISTS (SELECT FROM switches WHERE name = ${MAPPING_PAUSED})
      ), capacity AS MATERIALIZED (
        SELECT windows.* FROM workspace, LATERAL (
          SELECT count(*) FILTER (WHERE slot > 0) AS taken,
            count(*) FILTER (WHERE slot <= last_crawl_slot) AS crawl_slots_taken
          FROM runs WHERE workspace_id = ${workspaceId}::uuid AND status = 'processing'
        ) AS counted, LATERAL (
          VALUES (false, slots, taken), (true, greatest(1, last_crawl_slot), crawl_slots_taken)
        ) AS windows (is_long, slots, executing)
      )
      SELECT id AS "runId", workspace_id AS "workspaceId", epoch, is_long AS "isLong",
        ahead::int AS "runsAhead"
      FROM (
        SELECT *,
          executing + row_number() OVER (PARTITION BY is_long ORDER BY batched, position) - 1 AS ahead
        FROM capacity, LATERAL (
          (SELECT id, workspace_id, epoch, position, false AS batched FROM runs
           WHERE workspace_id = ${workspaceId}::uuid AND status = 'pending' AND batch_id IS NULL
             AND runs.is_long BETWEEN capacity.is_long AND capacity.is_long
           ORDER BY runs.is_long, position LIMIT greatest(0, slots - executing))
          UNION ALL
          (SELECT id, workspace_id, epoch, position, true FROM runs
           WHERE workspace_id = ${workspaceId}::uuid AND status = 'pending' AND batch_id IS NOT NULL
             AND runs.is_long BETWEEN capacity.is_long AND capacity.is_long
           ORDER BY runs.is_long, position LIMIT greatest(0, slots - executing))
        ) AS due
      ) AS ranked
      WHERE ahead < CASE WHEN batched THEN slots - slots / 8 ELSE slots END
      ORDER BY ahead`
      .returnsRow({ runId: UUID, workspaceId: UUID, epoch: INT, isLong: BOOLEAN, runsAhead: INT })
      .build(),
  );
}

export async function findWorkspacesWithPendingRuns(db: Database): Promise<string[]> {
  const rows = await db.query(
    db.raw.sql`
      SELECT id FROM workspaces, LATERAL (
        SELECT FROM runs WHERE workspace_id = workspaces.id AND status = 'pending'
        ORDER BY position LIMIT 1
      ) AS oldest`
      .returnsRow({ id: UUID })
      .build(),
  );
  return rows.map((row) => row.id);
}
