import type { MonitorCheck, MonitorCheckList, PageQuery } from '@mapmill/contracts';
import type { Database, Queryable } from '../database/connect.ts';
import { toCursor } from './cursor.ts';

type CheckRow = NonNullable<
  Awaited<ReturnType<Database['orm']['public']['MonitorCheck']['first']>>
>;

export function toCheck(row: CheckRow): MonitorCheck {
  return {
    id: row.id,
    monitor_id: row.monitorId,
    status: row.status as MonitorCheck['status'],
    batch_id: row.batchId,
    scheduled_for: row.scheduledFor?.toISOString() ?? null,
    added: row.added,
    removed: row.removed,
    changed: row.changed,
    unlisted: row.unlisted,
    unconfirmed: row.unconfirmed,
    baselined: row.baselined,
    total: row.total,
    incomplete_sites: row.incompleteSites,
    failed_sites: row.failedSites,
    error_code: row.errorCode,
    last_error: row.lastError,
    warning: row.warning,
    cursor: toCursor(row.monitorId, row.firstChange),
    created_at: row.createdAt.toISOString(),
    completed_at: row.completedAt?.toISOString() ?? null,
  };
}

/** The monitor's checks, newest first. */
export function queryChecks(db: Queryable, monitorId: string) {
  return db.orm.public.MonitorCheck.where({ monitorId }).orderBy((check) => check.number.desc());
}

/** Undefined if the workspace has no such monitor. */
export async function listChecks(
  db: Database,
  workspaceId: string,
  monitorId: string,
  { page, limit }: PageQuery,
): Promise<MonitorCheckList | undefined> {
  const monitor = await db.orm.public.Monitor.where({ id: monitorId, workspaceId })
    .select('id')
    .include('checks', (checks) => checks.count())
    .first();
  if (!monitor) return undefined;
  const rows = await queryChecks(db, monitorId)
    .offset((page - 1) * limit)
    .limit(limit)
    .all();
  return { checks: rows.map(toCheck), page, limit, total: monitor.checks };
}
