import {
  MAX_POLL_DETAILS_BYTES,
  getOutcome,
  type MapProgress,
  type MapSummary,
} from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { RUN_ENDED_CHANNEL } from '../database/listener.ts';
import { INT, UUID } from '../database/sql-types.ts';
import type { LinkChunk } from '../links/chunk-codec.ts';
import { buildIsMonitorRun } from './checkpoint.ts';
import type { RunAttempt } from './lease.ts';

/** A map's result, ready to be written. */
export interface Completion {
  attempt: RunAttempt;
  summary: MapSummary;
  progress: MapProgress;
  /** Whether to keep the checkpoint for a retry with `resume`. */
  isResumable: boolean;
  /** The remaining links, which may be none. */
  lastChunk: LinkChunk;
}

/**
 * Stores results of one workspace in one statement. Returns one value for each completion, which is
 * false if its attempt has lost the lease.
 *
 * The workspace is locked first, because locking several runs could deadlock with `cancelBatch`.
 */
export async function completeRuns(
  db: Database,
  workspaceId: string,
  completions: readonly Completion[],
): Promise<boolean[]> {
  const rows = await db.query(
    db.raw.sql`
      WITH workspace AS (
        SELECT id FROM workspaces WHERE id = ${workspaceId}::uuid FOR NO KEY UPDATE
      ), completed AS (
        UPDATE runs SET
          status = 'completed', outcome = result.outcome, complete = result.complete,
          link_count = result.total, summary = result.summary::json, details = result.details::json,
          large_details = result."largeDetails", progress = result.progress,
          checkpoint_epoch = CASE WHEN "isResumable" AND NOT ${buildIsMonitorRun(db)}
            THEN runs.epoch END,
          lease_expires_at = NULL, completed_at = now(), updated_at = now()
        FROM json_to_recordset(${JSON.stringify(completions.map(toRow))}::json) AS result (
          id uuid, epoch int, outcome text, complete bool, total int, summary text, details text,
          "largeDetails" text, progress json, "isResumable" bool, "firstIndex" int, count int, data text
        )
        WHERE runs.id = result.id AND runs.epoch = result.epoch AND status = 'processing'
          AND EXISTS (SELECT FROM workspace)
        RETURNING runs.id, runs.epoch, "firstIndex", count, data,
          checkpoint_length > 0 AND checkpoint_epoch IS NULL AND NOT ${buildIsMonitorRun(db)}
            AS has_unused_checkpoint
      ), stored AS (
        INSERT INTO link_chunks (run_id, epoch, first_index, count, data)
        SELECT id, epoch, "firstIndex", count, decode(data, 'base64') FROM completed WHERE count > 0
      ), erased AS (
        DELETE FROM link_chunks USING completed
        WHERE completed.epoch > 0 AND run_id = completed.id AND link_chunks.epoch <> completed.epoch
      ), checkpoint_erased AS (
        DELETE FROM checkpoint_chunks
        WHERE run_id = ANY (ARRAY(SELECT id FROM completed WHERE has_unused_checkpoint))
      ), due AS (
        UPDATE webhooks SET status = 'pending', next_attempt_at = now()
        WHERE run_id = ANY (ARRAY(SELECT id FROM completed))
      )
      SELECT id, epoch FROM completed, pg_notify(${RUN_ENDED_CHANNEL}, id::text)`
      .returnsRow({ id: UUID, epoch: INT })
      .build(),
  );
  return completions.map(({ attempt }) =>
    rows.some(({ id, epoch }) => id === attempt.runId && epoch === attempt.epoch),
  );
}

// `summary` and `details` are nested as text, because `json_to_recordset` rejects a NUL in a value.
function toRow({ attempt, summary, progress, isResumable, lastChunk }: Completion): object {
  const { sitemaps, sitemap_details, evidence, ...rest } = summary;
  const details = JSON.stringify({ sitemaps, sitemap_details, evidence });
  return {
    id: attempt.runId,
    epoch: attempt.epoch,
    outcome: getOutcome(summary),
    complete: summary.complete,
    total: summary.total,
    summary: JSON.stringify(rest),
    [details.length <= MAX_POLL_DETAILS_BYTES ? 'details' : 'largeDetails']: details,
    progress,
    isResumable,
    ...lastChunk,
    data: lastChunk.data.toString('base64'),
  };
}
