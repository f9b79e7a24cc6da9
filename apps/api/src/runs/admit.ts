import {
  getRunDefaults,
  isCrawl,
  MapmillError,
  mergeConfig,
  runConfigSchema,
  validate,
  type RunConfig,
  type ServerLimits,
} from '@mapmill/contracts';
import {
  admitRuns,
  findRun,
  hashRequest,
  deleteIdempotencyKey,
  retryRuns,
  type Admitted,
  type MapOrder,
  type RetryOrder,
  type StoredRun,
} from '@mapmill/store';
import * as z from 'zod';
import type { RequestContext, Route } from '../http/route.ts';
import type { Services } from '../services.ts';

/** The shared definition of routes that create runs. */
export const CREATE_ROUTE = {
  method: 'post',
  access: 'runs:write',
  idempotent: true,
  errors: [
    'INVALID_PROXY_TYPE',
    'INSUFFICIENT_CREDITS',
    'TASK_ALREADY_EXISTS',
    'IDEMPOTENCY_KEY_REUSED',
    'CONCURRENCY_LIMIT_REACHED',
    'ENGINE_UNAVAILABLE',
  ],
} satisfies Partial<Route>;

export interface MapRequest extends Omit<MapOrder, 'workspaceId'> {
  /** Additional data for the request's idempotency fingerprint. */
  distinguishedBy?: unknown;
}

/** Commits the pending runs, and then enqueues them. */
export async function admit(
  { db, settings, dispatch }: Services,
  { caller: { workspaceId }, idempotencyKey: key }: RequestContext,
  request: MapRequest,
): Promise<Admitted> {
  const idempotency =
    key === undefined
      ? undefined
      : {
          key,
          fingerprint: hashRequest(request),
          formerFingerprint: hashRequest({
            ...request,
            config: toFormerConfig(request.config, settings),
          }),
        };
  const { distinguishedBy: _, ...order } = request;
  const admitted = await admitRuns(db, settings, { ...order, workspaceId }, idempotency);
  dispatch(workspaceId);
  return admitted;
}

/**
 * Admits one run and returns it: pending if it is new, or in its current state on an idempotent
 * replay.
 */
export async function admitOne(
  services: Services,
  context: RequestContext,
  { url, ...request }: Omit<MapRequest, 'urls'> & { url: string },
): Promise<StoredRun> {
  return readAdmittedRun(
    services,
    context,
    await admit(services, context, { ...request, urls: [url] }),
  );
}

/** Admits runs that replace previous ones, with `changes` applied to their config. */
export async function admitRetries(
  { db, settings, dispatch }: Services,
  { caller: { workspaceId }, idempotencyKey: key }: RequestContext,
  target: RetryOrder['target'],
  changes: object = {},
): Promise<Admitted> {
  // The previous config is validated too, because the operator may have lowered a limit.
  const schema = z.object({ config: runConfigSchema(settings) });
  const configure = (previous: Partial<RunConfig>): RunConfig =>
    validate(schema, { config: mergeConfig(previous, changes, settings) }).config;
  // Validates `changes` even if no run matches `target`.
  configure({});

  const idempotency =
    key === undefined ? undefined : { key, fingerprint: hashRequest({ target, changes }) };
  const admitted = await retryRuns(db, settings, { workspaceId, target, configure }, idempotency);
  dispatch(workspaceId);
  return admitted;
}

/** Reads the only run of an admission. */
export async function readAdmittedRun(
  services: Services,
  context: RequestContext,
  { runIds: [id = ''], created }: Admitted,
): Promise<StoredRun> {
  context.response.locals.runId = id;
  const stored = created ?? (await findRun(services.db, context.caller.workspaceId, id));
  return stored ?? rejectReplay(services, context, 'run', id);
}

/** Rejects an idempotent replay whose run or batch has been deleted, and releases its key. */
export async function rejectReplay(
  { db }: Services,
  { caller, idempotencyKey = '' }: RequestContext,
  kind: 'run' | 'batch',
  id: string,
): Promise<never> {
  await deleteIdempotencyKey(db, caller.workspaceId, idempotencyKey, id);
  throw new MapmillError(
    'TASK_ALREADY_EXISTS',
    `This request created ${kind} ${id}, which has been deleted. Send it again for a new ${kind}.`,
  );
}

/** The config that an earlier release would have put into the same request's fingerprint. */
function toFormerConfig(config: RunConfig, limits: ServerLimits): Partial<RunConfig> {
  if (isCrawl(config)) {
    // In version 0.2.0, a crawl had the defaults of other maps.
    const current = getRunDefaults(config, limits);
    const former = getRunDefaults({ followLinks: 'never', checkPages: false }, limits);
    return {
      ...config,
      limit: config.limit === current.limit ? former.limit : config.limit,
      timeout: config.timeout === current.timeout ? former.timeout : config.timeout,
    };
  }
  // Version 0.1.0 lacked these options, and had another default of `ignoreQueryParameters`.
  const {
    hostAliases: _aliases,
    maxPages: _pages,
    followLinks: _links,
    checkPages: _checks,
    ...former
  } = config;
  if (former.ignoreQueryParameters === 'auto') former.ignoreQueryParameters = true;
  return former;
}
