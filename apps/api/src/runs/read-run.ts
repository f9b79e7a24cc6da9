import { isFinal, MapmillError, type Run } from '@mapmill/contracts';
import { findRun, type StoredRun } from '@mapmill/store';
import { createNotFoundError, requireUuid, type ResourceKind } from '../http/not-found.ts';
import type { RequestContext, Route } from '../http/route.ts';
import type { Services } from '../services.ts';

/** The shared definition of routes that read runs. */
export const READ_ROUTE = {
  method: 'get',
  access: 'runs:read',
  tag: 'Runs',
} satisfies Partial<Route>;

export interface CompletedRun extends StoredRun {
  run: Run & { result_data: NonNullable<Run['result_data']> };
}

/** Reads a run of the caller's workspace, or throws the 404 error for `resourceKind`. */
export async function readRun(
  { db }: Services,
  context: RequestContext,
  id: string,
  resourceKind: ResourceKind = 'run',
): Promise<StoredRun> {
  const stored = await findRun(db, context.caller.workspaceId, requireUuid(resourceKind, id));
  if (!stored) throw createNotFoundError(resourceKind, id);
  context.response.locals.runId ??= id;
  return stored;
}

/** Returns the run when it has ended, or its current state after `waitMs`. */
export function waitForRun(
  services: Services,
  context: RequestContext,
  id: string,
  waitMs: number,
  resourceKind: ResourceKind = 'run',
): Promise<StoredRun> {
  const read = (): Promise<StoredRun> => readRun(services, context, id, resourceKind);
  if (waitMs <= 0) return read();
  return services.waiters.waitUntil(
    id,
    read,
    ({ run }) => isFinal(run.status),
    waitMs,
    context.getAbortSignal(),
  );
}

export function isCompleted(stored: StoredRun): stored is CompletedRun {
  return stored.run.result_data !== null;
}

export async function readCompletedRun(
  services: Services,
  context: RequestContext,
  id: string,
  waitMs = 0,
): Promise<CompletedRun> {
  const stored = await waitForRun(services, context, id, waitMs);
  if (isCompleted(stored)) return stored;
  const { last_error: error } = stored.run;
  throw createRunStateError(
    stored.run,
    `only a completed run has links${error ? ` (${error})` : ''}`,
  );
}

export function createRunStateError(run: Run, rule: string): MapmillError {
  return new MapmillError('INVALID_RUN_STATE', `Run ${run.id} is ${run.status}, and ${rule}.`);
}
