import {
  getOutcome,
  getSelection,
  isCrawl,
  RESULT_SCHEMA_VERSION,
  type MapSummary,
  type Run,
} from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { RUN_ENDED_CHANNEL, RUN_STOPPED_CHANNEL } from '../database/listener.ts';
import { UUID } from '../database/sql-types.ts';
import { buildIsMonitorRun } from '../execution/checkpoint.ts';
import { restoreConfig } from './map-order.ts';

const NOT_STARTED_MESSAGE = 'The map was stopped before it had started, so the list is empty.';

/** Ends an active run with the links that it has. Does nothing if the run has ended. */
export async function stopRun(db: Database, run: Run): Promise<void> {
  if (!(await completeUnstartedRun(db, run))) await requestStop(db, run.id);
}

/** A pending run without a checkpoint has no links, so it ends without waiting for a worker. */
async function completeUnstartedRun(db: Database, run: Run): Promise<boolean> {
  const config = restoreConfig(run.config, undefined);
  const details = { sitemaps: [], sitemap_details: [] };
  const summary: Omit<MapSummary, keyof typeof details> = {
    success: true,
    schema_version: RESULT_SCHEMA_VERSION,
    url: run.url,
    total: 0,
    complete: false,
    coverage: null,
    truncated: true,
    truncated_by: 'timeout',
    warnings: [NOT_STARTED_MESSAGE],
    diagnostics: [{ code: 'stopped', message: NOT_STARTED_MESSAGE }],
    page_status_code: null,
    reason: 'timeout',
    selection: getSelection(config),
  };
  const rows = await db.query(
    db.raw.sql`
      WITH completed AS (
        UPDATE runs SET
          status = 'completed', outcome = ${getOutcome(summary)}, complete = false,
          summary = ${JSON.stringify(summary)}::json, details = ${JSON.stringify(details)}::json,
          stop_requested = true, completed_at = now(), updated_at = now(),
          checkpoint_epoch = CASE
            WHEN ${'followLinks' in run.config && isCrawl(config)} AND NOT ${buildIsMonitorRun(db)}
            THEN epoch END
        WHERE id = ${run.id}::uuid AND status = 'pending' AND checkpoint_length = 0
        RETURNING id
      ), erased AS (
        DELETE FROM link_chunks WHERE run_id IN (SELECT id FROM completed)
      ), due AS (
        UPDATE webhooks SET status = 'pending', next_attempt_at = now()
        WHERE run_id IN (SELECT id FROM completed)
      )
      SELECT id FROM completed, pg_notify(${RUN_ENDED_CHANNEL}, id::text)`
      .returnsRow({ id: UUID })
      .build(),
  );
  return rows.length > 0;
}

/**
 * Asks the run's worker to end it. A pending run needs a worker to list its checkpoint's links,
 * but no crawl slot, so it gets a new epoch and therefore a new job.
 */
async function requestStop(db: Database, id: string): Promise<void> {
  await db.query(
    db.raw.sql`
      WITH stopped AS (
        UPDATE runs SET stop_requested = true, is_long = false, updated_at = now(),
          epoch = epoch + (status = 'pending')::int
        WHERE id = ${id}::uuid AND status IN ('pending', 'processing') AND NOT stop_requested
        RETURNING id
      )
      SELECT id FROM stopped, pg_notify(${RUN_STOPPED_CHANNEL}, id::text)`
      .returnsRow({ id: UUID })
      .build(),
  );
}
