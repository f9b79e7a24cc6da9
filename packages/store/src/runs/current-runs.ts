import type { Queryable } from '../database/connect.ts';
import { BOOLEAN, INT, TEXT, UUID } from '../database/sql-types.ts';
import { createConditionTag, type RunCondition } from './run-condition.ts';

/**
 * A subquery of the batch runs that match `condition`, each with the `current_id` of its site.
 *
 * A site's runs share a `batch_index`, and the batch counts and lists only the current one. That is
 * the active run, else the best result, else the latest run. The best result is the one with the
 * most links among the latest `ok` result and the results after it. The current run is derived on
 * each read, so that ending, deleting or restoring a run needs no other write.
 */
export function buildSiteRunsQuery(db: Queryable, condition: RunCondition) {
  return db.raw.sql`(
    SELECT *, first_value(id) OVER (
      PARTITION BY batch_id, batch_index
      ORDER BY outcome IS NULL DESC, status = 'completed' DESC, ok_count DESC, link_count DESC,
        outcome = 'ok' DESC, position DESC
    ) AS current_id
    FROM (
      SELECT id, batch_id, batch_index, position, status, outcome, link_count, epoch, url,
        count(*) FILTER (WHERE outcome = 'ok') OVER site AS ok_count,
        lead(id) OVER site IS NULL AS is_latest
      FROM runs WHERE batch_index IS NOT NULL AND (${condition})
      WINDOW site AS (PARTITION BY batch_id, batch_index ORDER BY position)
    ) AS counted
  )`.returns(TEXT);
}

/** True for the runs of the batches among `batchIds` that have a retry. It reads only an index. */
export function buildRetriedBatchCondition(
  db: Queryable,
  batchIds: readonly string[],
): RunCondition {
  return createConditionTag(db)`batch_id = ANY (ARRAY(
    SELECT DISTINCT batch_id FROM runs
    WHERE batch_id = ANY (${`{${batchIds.join()}}`}::uuid[]) AND batch_index IS NOT NULL
    GROUP BY batch_id, batch_index HAVING count(*) > 1
  ))`;
}

/** The filter of `db.orm.public.Run` for the current runs of a batch. */
export function buildCurrentRunFilter(db: Queryable, batchId: string) {
  const siteRuns = buildSiteRunsQuery(db, buildRetriedBatchCondition(db, [batchId]));
  // Postgres estimates few rows for `unnest`, so it hashes the IDs whatever the table's statistics.
  const condition = createConditionTag(db)`(
    batch_id = ${batchId}::uuid AND batch_index IS NOT NULL AND id NOT IN (
      SELECT unnest(ARRAY(SELECT id FROM ${siteRuns} AS site_runs WHERE id <> current_id))
    )
  )`;
  // The ORM accepts a raw expression only from a callback.
  return () => condition.buildAst();
}

/**
 * The current run of the site that `runId` maps in its batch. Version 0.2.0 cleared the
 * `batch_index` of a replaced run, so the site of such a run is found by its URL.
 */
export async function findCurrentRun(db: Queryable, batchId: string, runId: string) {
  const isSameSite = createConditionTag(db)`batch_id = ${batchId}::uuid AND batch_index = (
    SELECT coalesce(run.batch_index, (
      SELECT min(batch_index) FROM runs WHERE batch_id = run.batch_id AND url = run.url
    )) FROM runs AS run WHERE id = ${runId}::uuid
  )`;
  const [current] = await db.query(
    db.raw.sql`
      SELECT id, batch_index AS "batchIndex", outcome IS NULL AS "isActive"
      FROM ${buildSiteRunsQuery(db, isSameSite)} AS site_runs WHERE id = current_id`
      .returnsRow({ id: UUID, batchIndex: INT, isActive: BOOLEAN })
      .build(),
  );
  return current;
}
