import type { Database } from '../database/connect.ts';
import { buildFutureTimestamp } from '../execution/lease.ts';
import { restoreConfig } from '../runs/map-order.ts';
import type { Comparison } from './comparisons.ts';

/** How a run requested its site, including the secret header values. Undefined if it is deleted. */
export async function findRunRequest(db: Database, runId: string) {
  const row = await db.orm.public.Run.where({ id: runId })
    .select('workspaceId', 'seed', 'config', 'secretHeaders', 'proxyPlan')
    .first();
  if (!row) return undefined;
  const { config, secretHeaders, ...run } = row;
  return { ...run, runId, config: restoreConfig(config, secretHeaders) };
}

/** Extends the leases of `claimComparisons`. It skips locked rows, so it cannot deadlock. */
export async function renewComparisons(
  db: Database,
  comparisons: readonly Comparison[],
  leaseMs: number,
): Promise<void> {
  await db.execute(
    db.raw.sql`
      UPDATE monitor_sites SET lease_expires_at = ${buildFutureTimestamp(db, leaseMs)}
      WHERE id IN (
        SELECT id FROM monitor_sites
        JOIN json_to_recordset(${JSON.stringify(comparisons)}::json) AS leased ("siteId" uuid, "runId" uuid)
          ON id = "siteId" AND run_id = "runId"
        FOR NO KEY UPDATE OF monitor_sites SKIP LOCKED
      )`
      .affectedCount()
      .build(),
  );
}
