import type { MapProgress, RunConfig } from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { isUniqueViolation } from '../database/errors.ts';
import { JSON_VALUE } from '../database/sql-types.ts';
import { restoreConfig } from '../runs/map-order.ts';
import { MAPPING_PAUSED } from '../workspaces/switches.ts';
import { buildLastCrawlSlot } from './crawl-slots.ts';
import { buildFutureTimestamp, type RunAttempt } from './lease.ts';

export interface ClaimedRun extends RunAttempt {
  /** The seed URL as the user entered it. */
  seed: string;
  /** Has the secret header values. With a `deadline_at`, `timeout` is the time until it. */
  config: RunConfig;
  proxyPlan: string;
  lostAttempts: number;
  /** Whether the deadline started at admission, as for a request that waits for the result. */
  hasFixedDeadline: boolean;
  stopRequested: boolean;
  /** The index of the next checkpoint chunk. */
  checkpointLength: number;
  /** The part of `timeout` that earlier attempts had used at their last checkpoint. */
  elapsedMs: number;
  /** The last progress of the attempts that wrote the checkpoint. */
  progress: MapProgress | null;
  /** Set if a monitor's site is waiting for the run. */
  monitorSite: { revalidationRunId: string | null } | null;
}

interface ClaimOptions {
  workerId: string;
  leaseMs: number;
  defaultConcurrency: number;
}

interface ClaimRow extends Omit<ClaimedRun, 'hasFixedDeadline'> {
  headers: unknown;
  remainingMs: number | null;
}

const MIN_TIMEOUT_MS = 250;

/**
 * Claims pending runs of one workspace in one statement. An attempt is omitted from the result if
 * its epoch is stale, the workspace has no free slot, or mapping is paused.
 *
 * Idempotent: an attempt that `workerId` has already claimed is returned again, so a caller that
 * lost the response can retry.
 */
export async function claimRuns(
  db: Database,
  workspaceId: string,
  attempts: readonly RunAttempt[],
  options: ClaimOptions,
): Promise<ClaimedRun[]> {
  for (;;) {
    try {
      return await claimFreeSlots(db, workspaceId, attempts, options);
    } catch (error) {
      // Another worker's claim of the same slot committed after this statement's snapshot.
      if (!isUniqueViolation(error)) throw error;
    }
  }
}

// Runs and slots that another statement has locked are skipped, so a claim never waits and cannot
// deadlock. A skipped run is still pending, and is dispatched again when its job ends.
// Other runs take a crawl slot only if no other slot is free.
async function claimFreeSlots(
  db: Database,
  workspaceId: string,
  attempts: readonly RunAttempt[],
  { workerId, leaseMs, defaultConcurrency }: ClaimOptions,
): Promise<ClaimedRun[]> {
  const requested = attempts.map(({ runId, epoch }) => ({ id: runId, epoch }));
  const rows = await db.query(
    db.raw.sql`
      WITH requested AS (
        SELECT * FROM json_to_recordset(${JSON.stringify(requested)}::json) AS job (id uuid, epoch int)
      ), pending AS (
        SELECT id, is_long,
          row_number() OVER (PARTITION BY is_long ORDER BY batch_id IS NOT NULL, position) AS index
        FROM (
          SELECT id, is_long, batch_id, position FROM runs JOIN requested USING (id, epoch)
          WHERE status = 'pending' FOR NO KEY UPDATE OF runs SKIP LOCKED
        ) AS locked
      ), workspace AS MATERIALIZED (
        SELECT coalesce(concurrency, ${defaultConcurrency}::int) AS slots,
          ${buildLastCrawlSlot(db, defaultConcurrency)} AS last_crawl_slot
        FROM workspaces WHERE id = ${workspaceId}::uuid
          AND NOT EXISTS (SELECT FROM switches WHERE name = ${MAPPING_PAUSED})
      ), free AS MATERIALIZED (
        SELECT slot, slot <= last_crawl_slot AS is_crawl_slot
        FROM workspace, generate_series(least(1, last_crawl_slot), slots) AS slot
        WHERE slot NOT IN (
          SELECT slot FROM runs WHERE workspace_id = ${workspaceId}::uuid AND status = 'processing'
        )
        ORDER BY is_crawl_slot, random()
      ), crawl_slots AS MATERIALIZED (
        SELECT slot, row_number() OVER () AS index FROM free
        WHERE CASE WHEN is_crawl_slot
          THEN pg_try_advisory_xact_lock(hashtext(${workspaceId}), slot) END
        LIMIT (SELECT count(*) FROM pending WHERE is_long)
      ), other_slots AS MATERIALIZED (
        SELECT slot, row_number() OVER () AS index FROM free
        WHERE CASE WHEN slot > 0 AND slot NOT IN (SELECT slot FROM crawl_slots)
          THEN pg_try_advisory_xact_lock(hashtext(${workspaceId}), slot) END
        LIMIT (SELECT count(*) FROM pending WHERE NOT is_long)
      ), reserved AS (
        SELECT *, true AS is_long FROM crawl_slots UNION ALL SELECT *, false FROM other_slots
      ), claimed AS (
        UPDATE runs SET
          status = 'processing', slot = reserved.slot, updated_at = now(),
          started_at = coalesce(started_at, now()),
          worker_id = ${workerId}::uuid, lease_expires_at = ${buildFutureTimestamp(db, leaseMs)}
        FROM pending JOIN reserved USING (is_long, index) WHERE runs.id = pending.id
        RETURNING ${buildClaimRow(db)} AS claim
      )
      SELECT claim FROM claimed
      UNION ALL
      SELECT ${buildClaimRow(db)} FROM runs JOIN requested USING (id, epoch)
      WHERE worker_id = ${workerId}::uuid AND status = 'processing'`
      .returnsRow({ claim: JSON_VALUE })
      .build(),
  );
  return rows.map(({ claim }) => toClaimedRun(claim));
}

/** SQL for the `ClaimRow` of a row of `runs`. */
function buildClaimRow(db: Database) {
  return db.raw.sql`json_build_object(
    'runId', runs.id, 'workspaceId', runs.workspace_id, 'epoch', runs.epoch, 'seed', runs.seed,
    'config', runs.config, 'headers', runs.secret_headers, 'proxyPlan', runs.proxy_plan,
    'lostAttempts', runs.lost_attempts, 'stopRequested', runs.stop_requested,
    'checkpointLength', runs.checkpoint_length, 'elapsedMs', runs.elapsed_ms,
    'progress', runs.progress,
    'monitorSite', (
      SELECT json_build_object('revalidationRunId', site.revalidation_run_id)
      FROM monitor_checks JOIN monitor_sites AS site USING (monitor_id)
      WHERE monitor_checks.batch_id = runs.batch_id AND site.position = runs.batch_index
        AND site.run_id = runs.id
    ),
    'remainingMs', (extract(epoch FROM runs.deadline_at - now()) * 1000)::bigint
  )`.returns(JSON_VALUE);
}

function toClaimedRun(claim: unknown): ClaimedRun {
  const { config, headers, remainingMs, ...run } = claim as ClaimRow;
  const timeout = remainingMs === null ? config.timeout : Math.max(remainingMs, MIN_TIMEOUT_MS);
  return {
    ...run,
    hasFixedDeadline: remainingMs !== null,
    config: { ...restoreConfig(config, headers), timeout },
  };
}
