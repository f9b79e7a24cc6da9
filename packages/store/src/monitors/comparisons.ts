import type { MonitorCheck, MonitorSite } from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { toNullableText, UUID } from '../database/sql-types.ts';
import { buildFutureTimestamp } from '../execution/lease.ts';
import { readAlerts } from './alerts.ts';
import { encodeBaseline, type BaselinePart } from './baseline.ts';
import { encodeChanges, type StoredChange } from './changes.ts';

/** How many sites a `monitor.failing` event names. */
const MAX_FAILING_SITES_NAMED = 100;

/** A site whose run has ended and has not been compared with the baseline. */
export interface Comparison {
  siteId: string;
  monitorId: string;
  workspaceId: string;
  /** The fencing token of `recordComparison`. */
  runId: string;
}

/**
 * Leases sites whose runs have ended or been deleted. The lease only avoids duplicate work: if two
 * workers compare one run, the second `recordComparison` has no effect. `skippedIds` are monitors
 * and workspaces whose sites are not claimed.
 */
export async function claimComparisons(
  db: Database,
  limit: number,
  leaseMs: number,
  skippedIds: readonly string[] = [],
): Promise<Comparison[]> {
  return db.query(
    db.raw.sql`
      WITH skipped AS (
        SELECT id::uuid FROM json_array_elements_text(${JSON.stringify(skippedIds)}::json) AS id
      ), ready AS (
        SELECT id FROM monitor_sites
        WHERE run_id IS NOT NULL AND coalesce(lease_expires_at < now(), true) AND NOT EXISTS (
          SELECT FROM runs WHERE id = run_id AND status IN ('pending', 'processing')
        ) AND monitor_id NOT IN (
          SELECT id FROM skipped
          UNION ALL SELECT id FROM monitors WHERE workspace_id IN (SELECT id FROM skipped)
        )
        LIMIT ${limit}::int FOR NO KEY UPDATE SKIP LOCKED
      )
      UPDATE monitor_sites AS site SET lease_expires_at = ${buildFutureTimestamp(db, leaseMs)}
      FROM ready, monitors WHERE site.id = ready.id AND monitors.id = monitor_id
      RETURNING site.id AS "siteId", monitor_id AS "monitorId", workspace_id AS "workspaceId",
        run_id AS "runId"`
      .returnsRow({
        siteId: UUID,
        monitorId: UUID,
        workspaceId: UUID,
        runId: UUID,
      })
      .build(),
  );
}

/** The result of comparing a map with the site's baseline. */
export interface SiteDiff extends Pick<MonitorCheck, 'unconfirmed' | 'baselined'> {
  changes: StoredChange[];
  baseline: BaselinePart[];
  /** The number of pages in `baseline`. */
  total: number;
  warning?: string | undefined;
}

export interface ComparisonOutcome {
  /** Undefined keeps the site's status, because its run was cancelled or deleted. */
  status: Exclude<MonitorSite['status'], 'new'> | undefined;
  /** The reason why `status` is not `ok`, or why `diff` is undefined. */
  error?: { code: string; message: string } | undefined;
  /** Undefined if the site could not be mapped. */
  diff?: SiteDiff | undefined;
}

/**
 * Updates the baseline, appends the changes to the feed and updates the check's counters, in one
 * statement and at most once for each run. The run's checkpoint replaces the one that the site's
 * next map revalidates, unless the site is failing.
 *
 * Changes are numbered under the monitor's row lock, which lasts until the commit. Indexes
 * therefore follow commit order, and a cursor cannot skip an uncommitted change.
 */
export async function recordComparison(
  db: Database,
  { siteId, monitorId, runId }: Comparison,
  { status, error, diff }: ComparisonOutcome,
): Promise<void> {
  const changes = diff?.changes ?? [];
  const count = (kind: StoredChange['kind']): number =>
    changes.filter((change) => change.kind === kind).length;
  const chunks = await encodeChanges(changes);
  const baseline = diff ? await encodeBaseline(diff.baseline) : Buffer.alloc(0);
  const isMapped = diff !== undefined;
  const message = toNullableText(error?.message.replaceAll('\0', '').toWellFormed());
  const isFailure = !isMapped || status === 'failing';
  const alerts = JSON.stringify(await readAlerts(db, runId));

  await db.query(
    db.raw.sql`
      WITH monitor AS (
        SELECT id FROM monitors WHERE id = ${monitorId}::uuid FOR NO KEY UPDATE
      ), previous AS (
        SELECT revalidation_run_id AS previous_log_id, status <> 'failing' AND (
          ${status === 'failing'}
          OR ${status === 'incomplete'} AND NOT coalesce(alerts::jsonb, '[]') @> ${alerts}::jsonb
        ) AS began_failing
        FROM monitor_sites WHERE id = ${siteId}::uuid
      ), site AS (
        UPDATE monitor_sites SET
          run_id = NULL, lease_expires_at = NULL, status = coalesce(${toNullableText(status)}, status),
          message = CASE WHEN ${status === undefined} THEN message ELSE ${message} END,
          alerts = CASE WHEN ${status === undefined} THEN alerts ELSE ${alerts}::json END,
          baseline = coalesce(nullif(nullif(${baseline}::bytea, ''), baseline), baseline),
          revalidation_run_id = CASE WHEN ${isFailure} THEN revalidation_run_id ELSE run_id END,
          total = CASE WHEN ${isMapped} THEN ${diff?.total ?? 0}::int ELSE total END,
          unconfirmed = CASE WHEN ${isMapped} THEN ${diff?.unconfirmed ?? 0}::int ELSE unconfirmed END
        WHERE id = ${siteId}::uuid AND run_id = ${runId}::uuid
          AND monitor_id = (SELECT id FROM monitor)
        RETURNING url, message, (SELECT began_failing FROM previous)
      ), obsolete_log AS (
        DELETE FROM checkpoint_chunks WHERE run_id = (
          SELECT CASE WHEN ${isFailure} THEN ${runId}::uuid ELSE previous_log_id END FROM previous, site
        )
      ), numbered AS (
        UPDATE monitors SET change_count = change_count + ${changes.length}::int FROM site
        WHERE id = ${monitorId}::uuid AND ${changes.length > 0}
        RETURNING change_count - ${changes.length}::int AS start, url, clock_timestamp() AS at
      ), appended AS (
        INSERT INTO change_chunks (monitor_id, first_index, count, site, data, created_at)
        SELECT ${monitorId}::uuid, start + "firstIndex", count, url, decode(data, 'base64'), at
        FROM numbered, json_to_recordset(${JSON.stringify(chunks)}::json)
          AS chunk ("firstIndex" int, count int, data text)
      )
      UPDATE monitor_checks SET
        added = added + ${count('added')}::int,
        removed = removed + ${count('removed')}::int,
        changed = changed + ${count('changed')}::int,
        unlisted = unlisted + ${count('unlisted')}::int,
        warning = coalesce(warning, ${toNullableText(diff?.warning)}),
        unconfirmed = unconfirmed + ${diff?.unconfirmed ?? 0}::int,
        baselined = baselined + ${diff?.baselined ?? 0}::int,
        mapped_sites = mapped_sites + ${isMapped}::boolean::int,
        incomplete_sites = incomplete_sites + ${status === 'incomplete'}::boolean::int,
        failed_sites = failed_sites + ${isFailure}::boolean::int,
        error_code = coalesce(error_code, ${toNullableText(isFailure ? error?.code : null)}),
        last_error = coalesce(last_error, CASE WHEN ${isFailure} THEN ${message} END),
        newly_failing = CASE
          WHEN began_failing
            AND coalesce(json_array_length(newly_failing), 0) < ${MAX_FAILING_SITES_NAMED}::int
          THEN (coalesce(newly_failing::jsonb, '[]')
            || jsonb_build_object('url', url, 'message', message))::json
          ELSE newly_failing END
      FROM site WHERE monitor_id = ${monitorId}::uuid AND status = 'processing'
      RETURNING id`
      .returnsRow({ id: UUID })
      .build(),
  );
}
