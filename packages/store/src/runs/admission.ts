import { randomUUID } from 'node:crypto';
import { MapmillError, splitSeedCredentials, type ProxyPlan } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import type { Database, Transaction } from '../database/connect.ts';
import { BIGINT, BOOLEAN, TEXT } from '../database/sql-types.ts';
import { toCredits, toMillis } from '../workspaces/credits.ts';
import { MAPPING_PAUSED } from '../workspaces/switches.ts';
import { findReplay, saveIdempotencyKey, type Idempotency } from './idempotency.ts';
import { insertRuns, type Admitted, type NewRuns } from './insert-runs.ts';
import { checkConfig, type MapOrder } from './map-order.ts';

/** The operator's settings that admission applies. */
export interface AdmissionSettings {
  proxyPlans: readonly ProxyPlan[];
  /** The maximum number of pending runs for each workspace. */
  maxBacklog: number;
  /**
   * The maximum number of active tasks for each workspace. Unset in a process that admits no tasks.
   */
  maxTasks?: number;
}

export type LockedWorkspace = Awaited<ReturnType<typeof lockWorkspace>>;

/**
 * Atomically creates and charges the runs. A request that was already admitted with the same
 * idempotency key returns the same runs, regardless of the current limits.
 */
export function admitRuns(
  db: Database,
  settings: AdmissionSettings,
  order: MapOrder,
  idempotency?: Idempotency,
): Promise<Admitted> {
  return db.transaction((tx) => admitOrder(tx, settings, order, idempotency));
}

/**
 * `admitRuns` within the caller's transaction. A rejection writes nothing and does not abort `tx`.
 */
export function admitOrder(
  tx: Transaction,
  settings: AdmissionSettings,
  { workspaceId, urls, isBatch, name, fieldName, ...runOptions }: MapOrder,
  idempotency?: Idempotency,
): Promise<Admitted> {
  return admitOnce(tx, workspaceId, idempotency, async (workspace) => {
    const runs: NewRuns = {
      ...runOptions,
      plan: checkConfig(
        runOptions.config,
        settings.proxyPlans,
        workspace.defaultProxyPlan,
        fieldName,
      ),
      seeds: urls.map((input, index) => {
        const { url, headers } = splitSeedCredentials(input);
        return {
          typed: url,
          authorization: headers?.Authorization,
          batchIndex: isBatch ? index : null,
        };
      }),
      batchId: isBatch ? randomUUID() : null,
      newBatch: isBatch ? { name } : undefined,
    };
    await checkLimits(tx, settings, workspace, [runs]);
    return insertRuns(tx, workspace, runs);
  });
}

/** Calls `admit` with the workspace locked, unless the request has been admitted before. */
export async function admitOnce(
  tx: Transaction,
  workspaceId: string,
  idempotency: Idempotency | undefined,
  admit: (workspace: LockedWorkspace) => Promise<Admitted>,
): Promise<Admitted> {
  // A separate statement locks, so that later snapshots include the previous lock owner's commit.
  const workspace = await lockWorkspace(tx, workspaceId);
  const replay = idempotency && (await findReplay(tx, workspaceId, idempotency));
  if (replay) return replay;

  const admitted = await admit(workspace);
  if (idempotency) await saveIdempotencyKey(tx, workspaceId, idempotency, admitted);
  return admitted;
}

async function lockWorkspace(tx: Transaction, id: string) {
  const row = await tx
    .query(
      tx.raw.sql`
        SELECT metered, balance_millis AS "balanceMillis", run_count AS "runCount",
          default_proxy_plan AS "defaultProxyPlan",
          EXISTS (SELECT FROM switches WHERE name = ${MAPPING_PAUSED}) AS paused
        FROM workspaces WHERE id = ${id}::uuid FOR NO KEY UPDATE`
        .returnsRow({
          metered: BOOLEAN,
          balanceMillis: BIGINT,
          runCount: BIGINT,
          defaultProxyPlan: TEXT,
          paused: BOOLEAN,
        })
        .build(),
    )
    .firstOrThrow();
  return { id, ...row };
}

/** Throws if mapping is paused, or if `groups` would exceed the workspace's credits or limits. */
export async function checkLimits(
  tx: Transaction,
  { maxBacklog, maxTasks = 0 }: AdmissionSettings,
  workspace: LockedWorkspace,
  groups: readonly NewRuns[],
): Promise<void> {
  if (workspace.paused) {
    throw new MapmillError('ENGINE_UNAVAILABLE', 'The operator has paused mapping.', {
      retryAfterSeconds: 30,
    });
  }

  let added = 0;
  let costMillis = 0;
  for (const { seeds, plan } of groups) {
    added += seeds.length;
    costMillis += seeds.length * toMillis(plan.multiplier);
  }
  if (workspace.metered && costMillis > workspace.balanceMillis) {
    throw new MapmillError(
      'INSUFFICIENT_CREDITS',
      `This costs ${formatCount(toCredits(costMillis), 'credit')} and the balance is ${toCredits(workspace.balanceMillis)}.`,
    );
  }

  const runs = tx.orm.public.Run.where({ workspaceId: workspace.id });
  const count = async (matching: typeof runs): Promise<number> =>
    (await matching.aggregate((rows) => ({ total: rows.count() }))).total;

  // Counting a long backlog is slow, and a workspace with few runs cannot have one.
  const mayExceed = workspace.runCount + added > maxBacklog;
  if (mayExceed && (await count(runs.where({ status: 'pending' }))) + added > maxBacklog) {
    throw new MapmillError(
      'CONCURRENCY_LIMIT_REACHED',
      `A workspace may have ${formatCount(maxBacklog, 'run')} pending, and this would add ${added} to them.`,
      { retryAfterSeconds: 10 },
    );
  }

  if (!groups.some(({ isTask }) => isTask)) return;
  const tasks = runs
    .where({ isTask: true })
    .where((run) => run.status.in(['pending', 'processing']));
  if ((await count(tasks)) >= maxTasks) {
    throw new MapmillError(
      'CONCURRENCY_LIMIT_REACHED',
      `A workspace may have ${formatCount(maxTasks, 'task')} in flight. Wait for one to end, or create a run.`,
      { retryAfterSeconds: 1 },
    );
  }
}
