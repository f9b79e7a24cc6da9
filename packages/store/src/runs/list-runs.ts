import {
  MAX_BULK_RUNS,
  type RunFilter,
  type RunIdList,
  type RunList,
  type RunListing,
  type RunStatus,
} from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { filterRuns } from './run-filter.ts';
import { RUN_FIELDS, queryRunsWithWebhooks, toStoredRun } from './run-rows.ts';

/** Below this offset, the page query runs concurrently with the count query. */
const NEAR_OFFSET = 1000;

const ORDER_FIELDS = {
  created_at: 'position',
  updated_at: 'updatedAt',
  started_at: 'startedAt',
  completed_at: 'completedAt',
  status: 'status',
  url: 'url',
  input: 'batchIndex',
} as const;

export async function listRuns(
  db: Database,
  workspaceId: string,
  { page, limit, orderBy = { field: 'created_at', direction: 'desc' }, ...filter }: RunListing,
): Promise<RunList> {
  const field = ORDER_FIELDS[orderBy.field];
  const totalPromise = countRuns(db, workspaceId, filter);

  async function findPositions(direction: 'asc' | 'desc', offset: number, count: number) {
    const rows = await filterRuns(db, workspaceId, filter)
      .with((runs) => field !== 'position' && runs.orderBy((run) => run[field][direction]()))
      .orderBy((run) => run.position[direction]())
      .select('position')
      .offset(offset)
      .limit(count)
      .all();
    return rows.map((row) => row.position);
  }

  // The offset is applied to an index-only scan from the nearer end; only the page's rows are read.
  async function findPage(): Promise<number[]> {
    const before = (page - 1) * limit;
    const after = before < NEAR_OFFSET ? Infinity : (await totalPromise) - before - limit;
    if (before <= after) return findPositions(orderBy.direction, before, limit);
    const backwards = orderBy.direction === 'asc' ? 'desc' : 'asc';
    const count = Math.max(0, limit + Math.min(0, after));
    return (await findPositions(backwards, Math.max(0, after), count)).toReversed();
  }

  const [positions, total] = await Promise.all([findPage(), totalPromise]);
  const rows = await queryRunsWithWebhooks(db)
    .where({ workspaceId })
    .where((run) => run.position.in(positions))
    .select(...RUN_FIELDS)
    .all();
  const byPosition = new Map(rows.map((row) => [row.position, toStoredRun(row).run]));
  const runs = positions.flatMap((position) => byPosition.get(position) ?? []);
  return { runs, page, limit, total };
}

export async function listRunIds(
  db: Database,
  workspaceId: string,
  filter: RunFilter,
): Promise<RunIdList> {
  const [rows, total] = await Promise.all([
    filterRuns(db, workspaceId, filter)
      .orderBy((run) => run.position.desc())
      .select('id', 'status')
      .limit(MAX_BULK_RUNS)
      .all(),
    countRuns(db, workspaceId, filter),
  ]);
  return { runs: rows.map(({ id, status }) => ({ id, status: status as RunStatus })), total };
}

// Most runs of a large workspace are completed, so those are counted by subtracting the others.
async function countRuns(db: Database, workspaceId: string, filter: RunFilter): Promise<number> {
  const { status, type = 'map', ...others } = filter;
  const isUnfiltered = type === 'map' && !Object.values(others).some(Boolean);
  if (!isUnfiltered || (status && status !== 'completed')) {
    const matching = filterRuns(db, workspaceId, filter);
    return (await matching.aggregate((runs) => ({ total: runs.count() }))).total;
  }

  const excluded = status ? ['pending', 'processing', 'failed', 'cancelled'] : [];
  const workspace = await db.orm.public.Workspace.where({ id: workspaceId })
    .select('runCount')
    .include('runs', (runs) => runs.where((run) => run.status.in(excluded)).count())
    .firstOrThrow();
  return workspace.runCount - workspace.runs;
}
