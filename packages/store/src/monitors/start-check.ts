import { randomUUID } from 'node:crypto';
import { KEPT_CHECKS, MapmillError, MAX_NAME_LENGTH, type MonitorCheck } from '@mapmill/contracts';
import type { Database, Transaction } from '../database/connect.ts';
import { UUID } from '../database/sql-types.ts';
import { admitOrder, type AdmissionSettings } from '../runs/admission.ts';
import { queryChecks, toCheck } from './checks.ts';
import { endChecks } from './end-checks.ts';
import { lockMonitor, type LockedMonitor } from './lock-monitor.ts';
import { getDueTimeAfterCheck } from './schedule.ts';

export interface MonitorRef {
  monitorId: string;
  workspaceId: string;
}

/** Monitors that are due and have no active check, in round-robin order of workspaces. */
export async function findDueMonitors(db: Database, limit: number): Promise<MonitorRef[]> {
  return db.query(
    db.raw.sql`
      SELECT id AS "monitorId", workspace_id AS "workspaceId" FROM monitors
      WHERE next_check_at <= now() AND NOT EXISTS (
        SELECT FROM monitor_checks WHERE monitor_id = monitors.id AND status = 'processing'
      )
      ORDER BY row_number() OVER (PARTITION BY workspace_id ORDER BY next_check_at, random())
      LIMIT ${limit}::int`
      .returnsRow({ monitorId: UUID, workspaceId: UUID })
      .build(),
  );
}

/**
 * Starts the due check, unless another worker has. The check, its runs and the next due time are
 * committed together, so each due time has exactly one check even if a worker crashes.
 */
export function startDueCheck(
  db: Database,
  settings: AdmissionSettings,
  { workspaceId, monitorId }: MonitorRef,
): Promise<MonitorCheck | undefined> {
  return db.transaction(async (tx) => {
    const monitor = await lockMonitor(tx, workspaceId, monitorId);
    if (!monitor?.nextCheckAt || monitor.nextCheckAt > monitor.now) return undefined;
    const last = await queryChecks(tx, monitorId).select('number', 'status').first();
    if (last?.status === 'processing') return undefined;

    await tx.orm.public.Monitor.where({ id: monitorId }).updateAndCount({
      nextCheckAt: getDueTimeAfterCheck(monitor.schedule, monitor.nextCheckAt, monitor.now),
    });
    const number = (last?.number ?? 0) + 1;
    return insertCheck(tx, settings, monitor, { number, scheduledFor: monitor.nextCheckAt });
  });
}

/** Starts a check outside the schedule. Undefined if the workspace has no such monitor. */
export function startCheckNow(
  db: Database,
  settings: AdmissionSettings,
  { workspaceId, monitorId }: MonitorRef,
  idempotencyKey: string | undefined,
): Promise<MonitorCheck | undefined> {
  return db.transaction(async (tx) => {
    const monitor = await lockMonitor(tx, workspaceId, monitorId);
    if (!monitor) return undefined;
    const checks = queryChecks(tx, monitorId);
    const replay = idempotencyKey && (await checks.where({ idempotencyKey }).first());
    if (replay) return toCheck(replay);

    const last = await checks.select('id', 'number', 'status').first();
    if (last?.status === 'processing') {
      throw new MapmillError(
        'INVALID_RUN_STATE',
        `Check ${last.id} is still processing, and a monitor runs one check at a time.`,
      );
    }
    const number = (last?.number ?? 0) + 1;
    return insertCheck(tx, settings, monitor, { number, idempotencyKey: idempotencyKey ?? null });
  });
}

async function insertCheck(
  tx: Transaction,
  settings: AdmissionSettings,
  monitor: LockedMonitor,
  fields: { number: number; scheduledFor?: Date; idempotencyKey?: string | null },
): Promise<MonitorCheck> {
  const { id: monitorId, workspaceId, config, sites } = monitor;
  const { MonitorCheck: checks } = tx.orm.public;
  if (fields.number > KEPT_CHECKS) {
    await checks
      .where({ monitorId, batchId: null })
      .where((check) => check.number.lte(fields.number - KEPT_CHECKS))
      .deleteAndCount();
  }

  const row = { ...fields, id: randomUUID(), monitorId, firstChange: monitor.changeCount };
  const urls = sites.map((site) => site.seed);
  const order = { workspaceId, urls, config, isBatch: true, name: buildBatchName(monitor) };
  const admitted = await admitOrder(tx, settings, order).catch((error: unknown) => {
    if (error instanceof MapmillError) return error;
    throw error;
  });
  if (!(admitted instanceof MapmillError)) {
    await assignRuns(tx, monitor, admitted.runIds);
    return toCheck(await checks.create({ ...row, batchId: admitted.batchId }));
  }

  // The sites keep their statuses, because a rejection is no evidence about them. Consecutive
  // rejections with one cause send one `monitor.failing` event.
  const isRepeated = await checks
    .where({ monitorId, number: fields.number - 1, batchId: null, errorCode: admitted.code })
    .select('id')
    .first();
  await checks.create({
    ...row,
    errorCode: admitted.code,
    lastError: admitted.message,
    newlyFailing: isRepeated ? null : [],
  });
  await endChecks(tx, monitorId);
  return toCheck(await checks.where({ id: row.id }).firstOrThrow());
}

function getDisplayName({ name, sites }: LockedMonitor): string {
  return name ?? sites[0]?.seed ?? '';
}

function buildBatchName(monitor: LockedMonitor): string {
  return `Check of ${getDisplayName(monitor)}`.slice(0, MAX_NAME_LENGTH).toWellFormed();
}

/** Links the runs to the sites, and their charges to the monitor. `runIds` are in site order. */
async function assignRuns(
  tx: Transaction,
  monitor: LockedMonitor,
  runIds: string[],
): Promise<void> {
  await tx.execute(
    tx.raw.sql`
      WITH runs AS (
        SELECT id::uuid, ordinal
        FROM json_array_elements_text(${JSON.stringify(runIds)}::json) WITH ORDINALITY AS runs (id, ordinal)
      ), charges AS (
        UPDATE ledger SET monitor_id = ${monitor.id}::uuid, monitor_name = ${getDisplayName(monitor)}
        WHERE run_id = ANY (ARRAY(SELECT id FROM runs)) AND kind = 'charge'
      )
      UPDATE monitor_sites SET run_id = runs.id FROM runs
      WHERE monitor_id = ${monitor.id}::uuid AND position = ordinal - 1`
      .affectedCount()
      .build(),
  );
}
