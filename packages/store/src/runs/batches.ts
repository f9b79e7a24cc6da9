import {
  RUN_OUTCOMES,
  RUN_STATUSES,
  type Batch,
  type BatchList,
  type PageQuery,
  type RunOutcome,
  type RunStatus,
} from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { INT, nullable, TEXT, UUID } from '../database/sql-types.ts';
import type { StoredLinks } from '../links/read-links.ts';
import { buildRetriedBatchCondition, buildSiteRunsQuery } from './current-runs.ts';
import { createConditionTag } from './run-condition.ts';
import { toWebhookState } from './run-rows.ts';

export async function findBatch(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<Batch | undefined> {
  const [batch] = await selectBatches(db, queryBatches(db, workspaceId).where({ id }), {
    page: 1,
    limit: 1,
  });
  return batch;
}

/** Omits the batches of monitors' checks. */
export async function listBatches(
  db: Database,
  workspaceId: string,
  paging: PageQuery,
): Promise<BatchList> {
  const listed = queryBatches(db, workspaceId).where((batch) => batch.checks.none());
  const [batches, { total }] = await Promise.all([
    selectBatches(db, listed, paging),
    listed.aggregate((rows) => ({ total: rows.count() })),
  ]);
  return { batches, ...paging, total };
}

/** The links of one site of a batch. */
export interface SiteLinks extends StoredLinks {
  site: string;
  outcome: string;
}

/** The best result of each site, in input order. It includes sites whose retry is active. */
export async function findBatchResults(db: Database, batchId: string): Promise<SiteLinks[]> {
  const isResult = createConditionTag(db)`batch_id = ${batchId}::uuid AND status = 'completed'`;
  return db.query(
    db.raw.sql`
      SELECT id AS "runId", epoch, link_count AS total, url AS site, outcome
      FROM ${buildSiteRunsQuery(db, isResult)} AS site_runs WHERE id = current_id
      ORDER BY batch_index`
      .returnsRow({ runId: UUID, epoch: INT, total: INT, site: TEXT, outcome: TEXT })
      .build(),
  );
}

/**
 * Counts the current runs by subtracting the replaced ones from all runs, so that a batch without
 * retries is counted from an index.
 */
async function countCurrentRuns(db: Database, batchIds: readonly string[]) {
  const siteRuns = buildSiteRunsQuery(db, buildRetriedBatchCondition(db, batchIds));
  return db.query(
    db.raw.sql`
      SELECT batch_id AS "batchId", status, outcome, count(*)::int AS count, 0 AS "unusedRetries"
      FROM runs
      WHERE batch_id = ANY (${`{${batchIds.join()}}`}::uuid[]) AND batch_index IS NOT NULL
      GROUP BY batch_id, status, outcome
      UNION ALL
      SELECT batch_id, status, outcome, -count(*)::int, (count(*) FILTER (WHERE is_latest))::int
      FROM ${siteRuns} AS site_runs WHERE id <> current_id
      GROUP BY batch_id, status, outcome`
      .returnsRow({
        batchId: UUID,
        status: TEXT,
        outcome: nullable(TEXT),
        count: INT,
        unusedRetries: INT,
      })
      .build(),
  );
}

function queryBatches(db: Database, workspaceId: string) {
  return db.orm.public.Batch.where({ workspaceId });
}

async function selectBatches(
  db: Database,
  batches: ReturnType<typeof queryBatches>,
  { page, limit }: PageQuery,
): Promise<Batch[]> {
  const rows = await batches
    .include('webhook')
    .include('checks', (checks) => checks.select('id', 'monitorId'))
    .orderBy([(batch) => batch.createdAt.desc(), (batch) => batch.id.asc()])
    .offset((page - 1) * limit)
    .limit(limit)
    .all();
  const runCounts = await countCurrentRuns(
    db,
    rows.map(({ id }) => id),
  );
  const runCountsByBatch = Map.groupBy(runCounts, (row) => row.batchId);

  return rows.map((row) => {
    const [check] = row.checks;
    const batch: Batch = {
      id: row.id,
      name: row.name,
      config: row.config as Batch['config'],
      check: check ? { id: check.id, monitor_id: check.monitorId } : null,
      total: 0,
      counts: createCounters(RUN_STATUSES),
      outcomes: createCounters(RUN_OUTCOMES),
      unused_retries: 0,
      webhook: toWebhookState(row.webhook),
      created_at: row.createdAt.toISOString(),
    };
    for (const { status, outcome, count, unusedRetries } of runCountsByBatch.get(row.id) ?? []) {
      batch.total += count;
      batch.unused_retries += unusedRetries;
      batch.counts[status as RunStatus] += count;
      if (outcome) batch.outcomes[outcome as RunOutcome] += count;
    }
    return batch;
  });
}

function createCounters<Key extends string>(keys: readonly Key[]): Record<Key, number> {
  return Object.fromEntries(keys.map((key) => [key, 0])) as Record<Key, number>;
}
