import type { Run, RunStatus } from '@mapmill/contracts';

/** Fields that Bulkgrid's clients require, for features that mapmill does not have. */
const UNUSED_FIELDS = {
  credential_id: null,
  inline_credentials: null,
  error_details: null,
  extraction_query: null,
  extraction_schema: null,
  indexing_started_at: null,
  indexing_completed_at: null,
  indexing_time_ms: null,
  max_retries: null,
  retry_count: null,
  message_ids: [],
  metadata: null,
  needs_dispatch: false,
  priority: null,
  query: null,
  requested_by_user_id: null,
};

/**
 * Bulkgrid's statistics of crawled pages. They are zero, because a map's result is in
 * `result_data`.
 */
export const NO_CRAWL_RESULTS = {
  statistics: {
    total_results: 0,
    success_count: 0,
    error_count: 0,
    total_size: 0,
    average_response_time: 0,
  },
  source: null,
};

/**
 * Adds the fields that Bulkgrid's clients require. The counters refer to `urls`, which has one
 * item.
 */
export function withBulkgridFields(run: Run): Run {
  const count = (status: RunStatus): number => Number(run.status === status);
  const fields = {
    queued: count('pending'),
    in_progress: count('processing'),
    done: count('completed'),
    failed: count('failed'),
    error_count: count('failed'),
    last_error_at: run.status === 'failed' ? run.completed_at : null,
    last_heartbeat: run.status === 'processing' ? run.updated_at : null,
  };
  return { ...run, ...fields, ...UNUSED_FIELDS };
}
