import type { MapSummary, Run, WebhookState } from '@mapmill/contracts';
import type { Queryable } from '../database/connect.ts';
import { toCredits } from '../workspaces/credits.ts';

const NO_PROGRESS: Run['progress'] = { links: 0, sitemaps_found: 0, sitemaps_read: 0, bytes: 0 };

/** The parts of a result, other than its links, that grow with the site. */
export type RunDetails = Pick<MapSummary, 'sitemaps' | 'sitemap_details' | 'evidence'>;

/** A run as the API returns it, without its links, and the keys of its related rows. */
export interface StoredRun {
  run: Run;
  /** The epoch under which the links are stored. */
  epoch: number;
  position: number;
  requestHash: string;
}

/** The columns of a listing. Excludes `secretHeaders` and large columns. */
export const RUN_FIELDS = [
  'id',
  'position',
  'workspaceId',
  'batchId',
  'retryOf',
  'status',
  'outcome',
  'url',
  'config',
  'requestHash',
  'creditsMillis',
  'epoch',
  'progress',
  'stopRequested',
  'checkpointEpoch',
  'summary',
  'errorCode',
  'lastError',
  'createdAt',
  'updatedAt',
  'startedAt',
  'completedAt',
] as const;

export function queryRunsWithWebhooks(db: Queryable) {
  return db.orm.public.Run.include('webhook');
}

type FullRow = NonNullable<Awaited<ReturnType<ReturnType<typeof queryRunsWithWebhooks>['first']>>>;
type RunRow = Pick<FullRow, (typeof RUN_FIELDS)[number] | 'webhook'> & { details?: unknown };

export function toStoredRun(row: RunRow): StoredRun {
  const { startedAt, completedAt } = row;
  const result = row.summary ? Object.assign({}, row.summary, row.details) : null;
  const run: Run = {
    id: row.id,
    workspace_id: row.workspaceId,
    type: 'map',
    status: row.status as Run['status'],
    outcome: row.outcome as Run['outcome'],
    url: row.url,
    urls: [row.url],
    config: row.config as Run['config'],
    progress: (row.progress as Run['progress'] | null) ?? NO_PROGRESS,
    stop_requested: row.stopRequested,
    resumable: row.status === 'completed' && row.checkpointEpoch !== null,
    error_code: row.errorCode as Run['error_code'],
    last_error: row.lastError,
    retry_of: row.retryOf,
    batch_id: row.batchId,
    credits_used: toCredits(row.creditsMillis),
    webhook: toWebhookState(row.webhook),
    created_at: row.createdAt.toISOString(),
    updated_at: row.updatedAt.toISOString(),
    started_at: startedAt?.toISOString() ?? null,
    completed_at: completedAt?.toISOString() ?? null,
    processing_time_ms: startedAt && completedAt && completedAt.getTime() - startedAt.getTime(),
    result_data: result as Run['result_data'],
  };
  return { run, epoch: row.epoch, position: row.position, requestHash: row.requestHash };
}

export function toWebhookState(webhook: RunRow['webhook']): WebhookState | null {
  if (!webhook) return null;
  return {
    url: webhook.url,
    status: webhook.status as WebhookState['status'],
    attempts: webhook.attempts,
    last_status_code: webhook.lastStatusCode,
    last_error: webhook.lastError,
    next_attempt_at: webhook.nextAttemptAt?.toISOString() ?? null,
    delivered_at: webhook.deliveredAt?.toISOString() ?? null,
  };
}
