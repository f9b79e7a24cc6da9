import { MapmillError, type MapSummary } from '@mapmill/contracts';
import type { Database, Queryable } from '../database/connect.ts';
import { findCurrentRun } from './current-runs.ts';
import {
  RUN_FIELDS,
  queryRunsWithWebhooks,
  toStoredRun,
  type RunDetails,
  type StoredRun,
} from './run-rows.ts';

/** The run, with its result's details unless they are large. */
export async function findRun(
  db: Queryable,
  workspaceId: string,
  id: string,
): Promise<StoredRun | undefined> {
  const row = await queryRunsWithWebhooks(db)
    .where({ id, workspaceId })
    .select(...RUN_FIELDS, 'details')
    .first();
  return row ? toStoredRun(row) : undefined;
}

/** The run without its result's details. */
export async function findListedRun(db: Database, id: string): Promise<StoredRun | undefined> {
  const row = await queryRunsWithWebhooks(db)
    .where({ id })
    .select(...RUN_FIELDS)
    .first();
  return row ? toStoredRun(row) : undefined;
}

/**
 * The most recent previous completed run of the same URL and selection, preferring a complete one.
 */
export async function findPreviousRunId(
  db: Database,
  { run, requestHash, position }: StoredRun,
): Promise<string | undefined> {
  if (run.status !== 'completed') return undefined;
  for (const complete of [true, false]) {
    const previous = await db.orm.public.Run.where({ requestHash, status: 'completed', complete })
      .where((candidate) => candidate.position.lt(position))
      .orderBy((candidate) => candidate.position.desc())
      .select('id')
      .first();
    if (previous) return previous.id;
  }
  return undefined;
}

/** The run that the batch uses instead of `run`, if any. */
export async function findReplacementId(
  db: Database,
  { run }: StoredRun,
): Promise<string | undefined> {
  if (!run.batch_id || !run.outcome) return undefined;
  const current = await findCurrentRun(db, run.batch_id, run.id);
  return current?.id === run.id ? undefined : current?.id;
}

/** Whether `findRun` omitted the details of the run's result. */
export function hasLargeDetails({ run }: StoredRun): boolean {
  return run.result_data !== null && run.result_data.sitemaps === undefined;
}

/** The details that `findRun` omitted, as the JSON text of an object. */
export async function readLargeDetails(db: Database, { run }: StoredRun): Promise<string> {
  const row = await db.orm.public.Run.where({ id: run.id }).select('largeDetails').first();
  if (row?.largeDetails) return row.largeDetails;
  throw new MapmillError('RUN_NOT_FOUND', `Run ${run.id} was deleted while it was read.`);
}

/** A completed run's result without its links. */
export async function readSummary(db: Database, stored: StoredRun): Promise<MapSummary> {
  const summary = stored.run.result_data as MapSummary;
  if (!hasLargeDetails(stored)) return summary;
  return { ...summary, ...(JSON.parse(await readLargeDetails(db, stored)) as RunDetails) };
}
