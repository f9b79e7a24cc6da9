import { randomUUID } from 'node:crypto';
import { MapmillError, type RunConfig, type RunOutcome } from '@mapmill/contracts';
import type { Database, Transaction } from '../database/connect.ts';
import { moveCheckpoint } from '../execution/checkpoint.ts';
import { admitOnce, checkLimits, type AdmissionSettings } from './admission.ts';
import { buildCurrentRunFilter, findCurrentRun } from './current-runs.ts';
import { findRun } from './find-run.ts';
import type { Idempotency } from './idempotency.ts';
import { insertRuns, type Admitted, type NewRuns } from './insert-runs.ts';
import { checkConfig, restoreConfig } from './map-order.ts';

export interface RetryOrder {
  workspaceId: string;
  /** One run that has ended, or the current runs of a batch that have one of these outcomes. */
  target:
    | { runId: string; resume?: boolean }
    | { batchId: string; outcomes: readonly RunOutcome[] };
  /** Returns the new run's config, given the old run's. */
  configure: (previous: RunConfig) => RunConfig;
}

/**
 * Atomically admits a new run for each run of `target`. The runs are selected under the workspace's
 * lock, so a site of a batch never has two active runs.
 */
export function retryRuns(
  db: Database,
  settings: AdmissionSettings,
  { workspaceId, target, configure }: RetryOrder,
  idempotency?: Idempotency,
): Promise<Admitted> {
  return db.transaction((tx) =>
    admitOnce(tx, workspaceId, idempotency, async (workspace) => {
      const previous = await findTargetRuns(tx, workspaceId, target);
      const [first] = previous;
      if (!first) return { batchId: null, runIds: [] };
      const { batchId } = first;
      const isResume = 'runId' in target && target.resume === true;
      if (isResume) await requireResumable(tx, workspaceId, first.id);
      if (batchId && 'runId' in target)
        first.batchIndex = await findRetryIndex(tx, batchId, first.id);

      const configs = new Map<string, RunConfig>();
      const configured = previous.map(({ id, seed, batchIndex, config, secretHeaders }) => {
        const restored = restoreConfig(config, secretHeaders);
        const { headers, ...options } = configs.getOrInsertComputed(JSON.stringify(restored), () =>
          configure(restored),
        );
        // Sites that differ only in their credentials are inserted by one statement.
        const { Authorization: authorization, ...others } = headers ?? {};
        return {
          shared: JSON.stringify({ ...options, headers: authorization ? others : headers }),
          seed: { typed: seed, authorization, batchIndex, retryOf: id },
        };
      });
      const byConfig = Map.groupBy(configured, ({ shared }) => shared);
      const groups = Array.from(byConfig, ([shared, runs]): NewRuns => {
        const config = JSON.parse(shared) as RunConfig;
        return {
          config,
          plan: checkConfig(config, settings.proxyPlans, workspace.defaultProxyPlan),
          seeds: runs.map(({ seed }) => seed),
          batchId,
          webhookUrl: first.webhook?.url,
        };
      });
      await checkLimits(tx, settings, workspace, groups);

      const retries = new Map<string | undefined, string | undefined>();
      let created: Admitted['created'];
      for (const group of groups) {
        const admitted = await insertRuns(tx, workspace, group);
        group.seeds.forEach(({ retryOf }, index) => retries.set(retryOf, admitted.runIds[index]));
        created = admitted.created;
      }
      if (isResume && created) await moveCheckpoint(tx, first.id, created.run.id);
      if (batchId) await resetBatchWebhook(tx, batchId);
      return { batchId, runIds: previous.flatMap(({ id }) => retries.get(id) ?? []), created };
    }),
  );
}

async function findTargetRuns(tx: Transaction, workspaceId: string, target: RetryOrder['target']) {
  const runs = tx.orm.public.Run.where({ workspaceId });
  const matching =
    'runId' in target
      ? runs.where({ id: target.runId }).where((run) => run.outcome.isNotNull())
      : runs
          .where(buildCurrentRunFilter(tx, target.batchId))
          .where((run) => run.outcome.in([...target.outcomes]));
  return matching
    .orderBy((run) => run.batchIndex.asc())
    .select('id', 'seed', 'config', 'secretHeaders', 'batchId', 'batchIndex')
    .include('webhook', (webhook) => webhook.select('url'))
    .all();
}

async function requireResumable(tx: Transaction, workspaceId: string, id: string): Promise<void> {
  if ((await findRun(tx, workspaceId, id))?.run.resumable) return;
  const successor = await tx.orm.public.Run.where({ workspaceId, retryOf: id, isResumed: true })
    .orderBy((run) => run.position.desc())
    .select('id')
    .first();
  const reason = successor
    ? `run ${successor.id} has already continued it`
    : 'it has no checkpoint. Only a crawl that was stopped, timed out or reached a limit has one';
  throw new MapmillError(
    'INVALID_RUN_STATE',
    `Run ${id} cannot be resumed, because ${reason}. Retry it without \`resume\` to start again.`,
  );
}

/** The `batchIndex` for a retry of `runId`. Throws if its site already has an active run. */
async function findRetryIndex(tx: Transaction, batchId: string, runId: string): Promise<number> {
  const current = await findCurrentRun(tx, batchId, runId);
  if (current?.isActive) {
    throw new MapmillError(
      'INVALID_RUN_STATE',
      `Run ${runId} cannot be retried until run ${current.id}, which maps the same site in its batch, has ended.`,
    );
  }
  if (current) return current.batchIndex;
  // Version 0.2.0 removed a site from its batch when its retry was deleted.
  const { lastIndex } = await tx.orm.public.Run.where({ batchId }).aggregate((runs) => ({
    lastIndex: runs.max('batchIndex'),
  }));
  return (lastIndex ?? -1) + 1;
}

// The batch's next completion is a new event, so it gets a new message ID.
async function resetBatchWebhook(tx: Transaction, batchId: string): Promise<void> {
  await tx.orm.public.Webhook.where({ batchId }).updateAndCount({
    id: randomUUID(),
    status: 'waiting',
    attempts: 0,
    lastStatusCode: null,
    lastError: null,
    nextAttemptAt: null,
    deliveredAt: null,
  });
}
