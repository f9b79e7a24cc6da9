import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  MapmillError,
  MAX_MONITORS,
  type MonitorUpdate,
  type NewMonitor,
  type RunConfig,
} from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import type { Database, Transaction } from '../database/connect.ts';
import { TIME, UUID } from '../database/sql-types.ts';
import { cancelRuns } from '../runs/cancel.ts';
import { deleteBatch } from '../runs/delete.ts';
import { hashRequest } from '../runs/idempotency.ts';
import { redactHeaders } from '../runs/map-order.ts';
import { countMonitors } from './find-monitor.ts';
import { restoreHiddenHeaders } from './hidden-headers.ts';
import { lockMonitor, type LockedMonitor } from './lock-monitor.ts';
import { getNextDueTime, validateSchedule } from './schedule.ts';
import { splitSiteCredentials } from './site-credentials.ts';
import { applySiteUpdate, parseSiteUrl } from './site-urls.ts';

/** Returns the monitor's id, which is the same for a request repeated with its idempotency key. */
export function createMonitor(
  db: Database,
  workspaceId: string,
  monitor: NewMonitor,
  idempotencyKey: string | undefined,
): Promise<string> {
  validateSchedule(monitor.schedule);
  const { urls, config: requestedConfig } = splitSiteCredentials(monitor.urls, monitor.config);
  const config = restoreHiddenHeaders(requestedConfig, urls, undefined);
  const requestHash = hashRequest(monitor);

  return db.transaction(async (tx) => {
    const { Monitor } = tx.orm.public;
    const { now } = await tx
      .query(
        tx.raw.sql`SELECT now() FROM workspaces WHERE id = ${workspaceId}::uuid FOR NO KEY UPDATE`
          .returnsRow({ now: TIME })
          .build(),
      )
      .firstOrThrow();
    const replay =
      idempotencyKey &&
      (await Monitor.where({ workspaceId, idempotencyKey }).select('id', 'requestHash').first());
    if (replay) {
      if (replay.requestHash === requestHash) return replay.id;
      throw new MapmillError(
        'IDEMPOTENCY_KEY_REUSED',
        'This Idempotency-Key was used for a different monitor.',
      );
    }
    if ((await countMonitors(tx, workspaceId)) >= MAX_MONITORS) {
      throw new MapmillError(
        'MONITOR_LIMIT_REACHED',
        `A workspace may have ${formatCount(MAX_MONITORS, 'monitor')}. One monitor can watch many sites.`,
      );
    }

    const { id } = await Monitor.select('id').create({
      id: randomUUID(),
      workspaceId,
      name: monitor.name ?? null,
      ...toConfigColumns(config),
      ...monitor.schedule,
      webhookUrl: monitor.webhook?.url ?? null,
      nextCheckAt: monitor.paused ? null : getNextDueTime(monitor.schedule, now),
      idempotencyKey: idempotencyKey ?? null,
      requestHash,
    });
    await setSites(tx, id, urls, []);
    return id;
  });
}

/** Returns false if the workspace has no such monitor. */
export async function updateMonitor(
  db: Database,
  workspaceId: string,
  id: string,
  update: MonitorUpdate,
): Promise<boolean> {
  if (update.schedule) validateSchedule(update.schedule);

  const obsoleteRunIds = await db.transaction(async (tx) => {
    const stored = await lockMonitor(tx, workspaceId, id);
    if (!stored) return undefined;

    const { name = stored.name, webhook } = update;
    const storedSeeds = stored.sites.map((site) => site.seed);
    const { urls, config: requestedConfig } = splitSiteCredentials(
      applySiteUpdate(storedSeeds, update),
      update.config ?? redactHeaders(stored.config),
    );
    const config = restoreHiddenHeaders(requestedConfig, urls, stored);
    await tx.orm.public.Monitor.where({ id }).updateAndCount({
      name,
      ...toConfigColumns(config),
      ...update.schedule,
      webhookUrl: webhook === undefined ? stored.webhookUrl : (webhook?.url ?? null),
      nextCheckAt: getNextCheckTime(update, stored),
      updatedAt: stored.now,
    });

    // A baseline records its options, so that the next comparison can allow for a new `config`.
    return isDeepStrictEqual(urls, storedSeeds) ? [] : setSites(tx, id, urls, stored.sites);
  });
  // Obsolete runs would be charged and would overlap the next check.
  if (obsoleteRunIds?.length) await cancelRuns(db, workspaceId, obsoleteRunIds);
  return obsoleteRunIds !== undefined;
}

/** Deletes a monitor with its feed, its checks and their runs. Returns false if it is missing. */
export async function deleteMonitor(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<boolean> {
  const checks = await db.transaction(async (tx) => {
    if (!(await lockMonitor(tx, workspaceId, id))) return undefined;
    const withRuns = await tx.orm.public.MonitorCheck.where({ monitorId: id })
      .where((check) => check.batchId.isNotNull())
      .select('batchId')
      .all();
    await tx.orm.public.Monitor.where({ id }).deleteAndCount();
    return withRuns;
  });
  for (const { batchId } of checks ?? []) {
    if (batchId) await deleteBatch(db, workspaceId, batchId);
  }
  return checks !== undefined;
}

function toConfigColumns(config: RunConfig) {
  return { config: redactHeaders(config), secretHeaders: config.headers ?? null };
}

/** Keeps the stored due time, even a past one, unless the schedule changes. */
function getNextCheckTime(update: MonitorUpdate, stored: LockedMonitor): Date | null {
  const { schedule = stored.schedule, paused = stored.nextCheckAt === null } = update;
  if (paused) return null;
  const unchanged = isDeepStrictEqual(schedule, stored.schedule) ? stored.nextCheckAt : null;
  return unchanged ?? getNextDueTime(schedule, stored.now);
}

/**
 * Replaces the monitor's sites with the distinct `urls`. Sites in `reusable` keep their baselines.
 * The others get new rows, so that a running comparison for an old row has no effect. Returns the
 * run IDs of the deleted rows.
 */
async function setSites(
  tx: Transaction,
  monitorId: string,
  urls: readonly string[],
  reusable: LockedMonitor['sites'],
): Promise<string[]> {
  const ids = new Map(reusable.map(({ url, id }) => [url, id]));
  const seeds = new Map(urls.map((seed) => [parseSiteUrl(seed), seed]));
  const sites = [...seeds].map(([url, seed], position) => {
    return { id: ids.get(url) ?? randomUUID(), position, seed, url };
  });
  const dropped = await tx.query(
    tx.raw.sql`
      WITH requested AS (
        SELECT * FROM json_to_recordset(${JSON.stringify(sites)}::json)
          AS site (id uuid, position int, seed text, url text)
      ), dropped AS (
        DELETE FROM monitor_sites
        WHERE monitor_id = ${monitorId}::uuid AND id NOT IN (SELECT id FROM requested)
        RETURNING run_id
      ), saved AS (
        INSERT INTO monitor_sites (id, monitor_id, position, seed, url)
        SELECT id, ${monitorId}::uuid, position, seed, url FROM requested
        ON CONFLICT (id) DO UPDATE SET position = excluded.position, seed = excluded.seed
      )
      SELECT run_id AS "runId" FROM dropped WHERE run_id IS NOT NULL`
      .returnsRow({ runId: UUID })
      .build(),
  );
  return dropped.map(({ runId }) => runId);
}
