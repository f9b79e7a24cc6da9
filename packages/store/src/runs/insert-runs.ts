import { randomUUID } from 'node:crypto';
import {
  DEFAULT_SERVER_LIMITS,
  isCrawl,
  mergeHeaders,
  parseSeed,
  getSelection,
  type ProxyPlan,
  type RunConfig,
} from '@mapmill/contracts';
import type { Transaction } from '../database/connect.ts';
import { toNullableText } from '../database/sql-types.ts';
import { toMillis } from '../workspaces/credits.ts';
import { findRun } from './find-run.ts';
import { redactHeaders, type MapOrder } from './map-order.ts';
import type { StoredRun } from './run-rows.ts';

interface NewSeed {
  /** The seed URL as the user entered it, without credentials. */
  typed: string;
  /** This run's `Authorization` header, which replaces one in `config.headers`. */
  authorization: string | undefined;
  batchIndex: number | null;
  retryOf?: string;
}

/** Runs that differ only in their seeds. */
export interface NewRuns extends Pick<
  MapOrder,
  'config' | 'isTask' | 'timeoutFromArrival' | 'webhookUrl'
> {
  seeds: readonly NewSeed[];
  plan: ProxyPlan;
  batchId: string | null;
  /** Set when the batch is to be created too. */
  newBatch?: { name: string | undefined } | undefined;
}

export interface Admitted {
  batchId: string | null;
  runIds: string[];
  /** A single run as inserted, before a worker can claim it. Undefined for a task or a replay. */
  created?: StoredRun | undefined;
}

/** Whether a run needs a crawl slot, because it may take longer than an ordinary map can. */
function isLongCrawl(config: RunConfig): boolean {
  return isCrawl(config) && config.timeout > DEFAULT_SERVER_LIMITS.maxTimeoutMs;
}

/**
 * Inserts the runs with their charges, batch and webhook. The workspace must be locked.
 */
export async function insertRuns(
  tx: Transaction,
  { id: workspaceId, metered }: { id: string; metered: boolean },
  runs: NewRuns,
): Promise<Admitted> {
  const { config, plan, batchId, newBatch } = runs;
  const rows = runs.seeds.map((seed) => {
    return { ...seed, id: randomUUID(), url: parseSeed(seed.typed).url.href };
  });
  const runIds = rows.map((row) => row.id);
  const millis = toMillis(plan.multiplier);
  const formatRedactedConfig = (headers: RunConfig['headers']): string =>
    JSON.stringify(
      redactHeaders({ ...config, headers, proxy: { ...config.proxy, type: plan.name } }),
    );
  const redactedConfig = formatRedactedConfig(config.headers);
  // The statement sets the value for each seed that has an `authorization`.
  const authorizedHeaders = mergeHeaders(config.headers, { Authorization: '' });

  // The selection is hashed as jsonb, whose text is canonical, so that a migration can hash it too.
  await tx.execute(
    tx.raw.sql`
      WITH batch AS (
        INSERT INTO batches (id, workspace_id, name, config)
        SELECT ${toNullableText(batchId)}::uuid, ${workspaceId}::uuid, ${toNullableText(newBatch?.name)},
          ${redactedConfig}::json
        WHERE ${newBatch !== undefined}
      ), created AS (
        INSERT INTO runs (
          id, seed, url, retry_of, batch_index, request_hash, workspace_id, batch_id, config,
          secret_headers, proxy_plan, credits_millis, is_task, is_long, deadline_at
        )
        SELECT
          id, typed, url, "retryOf", "batchIndex",
          encode(sha256(convert_to(
            ${workspaceId} || ${JSON.stringify(getSelection(config))}::jsonb::text || url, 'UTF8'
          )), 'base64'),
          ${workspaceId}::uuid, ${toNullableText(batchId)}::uuid,
          CASE WHEN "authorization" IS NULL THEN ${redactedConfig}::json
            ELSE ${formatRedactedConfig(authorizedHeaders)}::json END,
          CASE WHEN "authorization" IS NULL
            THEN ${toNullableText(config.headers && JSON.stringify(config.headers))}::json
            ELSE jsonb_set(
              ${JSON.stringify(authorizedHeaders)}::jsonb, '{Authorization}', to_jsonb("authorization")
            )::json END,
          ${plan.name}, ${millis}::bigint, ${runs.isTask ?? false},
          ${!runs.timeoutFromArrival && isLongCrawl(config)},
          CASE WHEN ${runs.timeoutFromArrival ?? false}
            THEN now() + ${config.timeout}::int * interval '1 millisecond' END
        FROM ROWS FROM (
          json_to_recordset(${JSON.stringify(rows)}::json)
            AS (id uuid, typed text, url text, "retryOf" uuid, "batchIndex" int, "authorization" text)
        ) WITH ORDINALITY
        ORDER BY ordinality
        RETURNING id, url
      ), charges AS (
        INSERT INTO ledger (workspace_id, kind, amount_millis, metered, run_id, url)
        SELECT ${workspaceId}::uuid, 'charge', -${millis}::bigint, ${metered}, id, url FROM created
      ), webhook AS (
        INSERT INTO webhooks (id, workspace_id, run_id, batch_id, url)
        SELECT gen_random_uuid(), ${workspaceId}::uuid,
          ${toNullableText(batchId ? null : runIds[0])}::uuid, ${toNullableText(batchId)}::uuid,
          ${toNullableText(runs.webhookUrl)}
        WHERE ${runs.webhookUrl !== undefined}
      )
      UPDATE workspaces SET
        run_count = run_count + ${rows.length}::int,
        balance_millis = balance_millis - ${metered ? millis * rows.length : 0}::bigint
      WHERE id = ${workspaceId}::uuid`
      .affectedCount()
      .build(),
  );

  const [firstId, ...others] = runIds;
  const returnsRun = firstId && others.length === 0 && !newBatch && !runs.isTask;
  return {
    batchId,
    runIds,
    created: returnsRun ? await findRun(tx, workspaceId, firstId) : undefined,
  };
}
