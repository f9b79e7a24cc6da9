import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_BATCH_URLS, splitSeedCredentials, type MapOptions } from '@mapmill/contracts';
import {
  ApiError,
  type CreateBatchRequest,
  type CreatedBatch,
  type CreateOptions,
  type ErrorCode,
  type RetryRunRequest,
  type Run,
} from '@mapmill/sdk';
import { UsageError } from '../failure.ts';
import type { Job } from './mapper.ts';
import type { BatchRequest, JournalEntry } from './journal.ts';

// Below the API's body size limit and the default limit of common reverse proxies.
const MAX_REQUEST_CHARACTERS = 750_000;

// The server checks the idempotency key before it returns these codes, so no run was created.
const REJECTION_CODES = new Set<ErrorCode>([
  'INVALID_ATTRIBUTES',
  'INVALID_PROXY_TYPE',
  'INSUFFICIENT_CREDITS',
  'CONCURRENCY_LIMIT_REACHED',
]);

// The run was deleted, or another client's retry of it is active.
const NOT_RETRIABLE = new Set<ErrorCode>(['RUN_NOT_FOUND', 'INVALID_RUN_STATE']);

export type SiteRun = [siteKey: string, runId: string];

/** The API calls and parameters that create a batch's runs. */
export interface Submission {
  create: (body: CreateBatchRequest, idempotencyKey: string) => Promise<CreatedBatch>;
  retry: (runId: string, options: RetryRunRequest & CreateOptions) => Promise<Run>;
  name: string | undefined;
  config: Record<string, unknown> & Pick<MapOptions, 'headers'>;
  maxLimits: BatchRequest['ceilings'];
}

/** Yields a run for each remaining site: the one that it already has, a retry, or a new one. */
export async function* submitSites(job: Job, submission: Submission): AsyncGenerator<SiteRun[]> {
  const { directory, stop } = job;
  const { runs, pendingRequests } = readSubmitted(directory.readJournal());
  // The journal stores URLs without credentials, so requests take them from the list.
  const seeds = new Map(job.sites.map((site) => [site.key, site.typedWithCredentials]));
  const unsent = new Map(job.sites.map(({ key, typed }) => [key, { key, typed }]));
  const claim = (created: SiteRun[]): SiteRun[] => created.filter(([site]) => unsent.delete(site));
  yield claim(runs);

  const retried = directory.readRetried();
  for (const site of unsent.keys()) {
    const runId = retried.get(site)?.run_id;
    if (!runId) continue;
    const { headers } = splitSeedCredentials(seeds.get(site) ?? '', submission.config.headers);
    const config = { ...submission.config, headers };
    yield claim(await retryRun(job, { ...submission, config }, [site, runId]));
  }

  let size = MAX_BATCH_URLS;
  while (unsent.size > 0) {
    stop.signal.throwIfAborted();
    const request =
      pendingRequests.pop() ?? createRequest(job, submission, takeSites(unsent.values(), size));
    try {
      const created = await send(job, submission, request, seeds);
      for (const { key } of created.rejected) unsent.delete(key);
      yield claim(created.runs);
      size = Math.min(size * 2, MAX_BATCH_URLS);
    } catch (error) {
      if (!(error instanceof ApiError) || !REJECTION_CODES.has(error.code)) throw error;
      directory.record({ type: 'answer', idempotency_key: request.idempotency_key, runs: [] });
      if (!isBacklogFull(error)) throw error;
      // Halve the request. If a single site is rejected, wait for `Retry-After`.
      size = Math.ceil(request.sites.length / 2);
      const waitMs = request.sites.length === 1 ? (error.retryAfterSeconds ?? 1) * 1000 : 0;
      await sleep(waitMs, undefined, { signal: stop.signal });
    }
  }
}

export function isBacklogFull(error: unknown): boolean {
  return error instanceof ApiError && error.code === 'CONCURRENCY_LIMIT_REACHED';
}

function readSubmitted(journal: JournalEntry[]): {
  runs: SiteRun[];
  pendingRequests: BatchRequest[];
} {
  const responses = journal.filter((entry) => entry.type === 'answer');
  const respondedKeys = new Set(responses.map((response) => response.idempotency_key));
  const requests = journal.filter((entry) => entry.type === 'request');
  const runs = new Map<string, string>();
  for (const entry of journal) {
    if (entry.type === 'answer') for (const [site, id] of entry.runs) runs.set(site, id);
    if (entry.type === 'retry') for (const site of entry.sites) runs.delete(site);
  }
  return {
    runs: [...runs],
    pendingRequests: requests.filter((request) => !respondedKeys.has(request.idempotency_key)),
  };
}

/** Retries the run within the server's batch. Empty if it cannot be retried. */
async function retryRun(
  { directory }: Job,
  { retry, maxLimits, config }: Submission,
  [site, runId]: SiteRun,
): Promise<SiteRun[]> {
  // The key is derived from `runId`, so a lost response cannot cause a duplicate retry.
  const idempotencyKey = `batch-retry-${runId}`;
  try {
    const run = await retry(runId, { config: { ...maxLimits, ...config }, idempotencyKey });
    const runs: SiteRun[] = [[site, run.id]];
    directory.record({ type: 'answer', idempotency_key: idempotencyKey, runs });
    return runs;
  } catch (error) {
    if (error instanceof ApiError && NOT_RETRIABLE.has(error.code)) return [];
    return rethrowReusedKeyError(error);
  }
}

function rethrowReusedKeyError(error: unknown): never {
  if (!(error instanceof ApiError && error.code === 'IDEMPOTENCY_KEY_REUSED')) throw error;
  throw new UsageError(
    'The batch was interrupted while the server was accepting sites. Resume it once with the options that it had then.',
  );
}

function createRequest(
  job: Job,
  { name, maxLimits }: Submission,
  sites: BatchRequest['sites'],
): BatchRequest {
  const request: BatchRequest = {
    type: 'request',
    idempotency_key: randomUUID(),
    sites,
    name,
    ceilings: maxLimits,
  };
  job.directory.record(request);
  return request;
}

async function send(
  { directory, recorder }: Job,
  { create, config }: Submission,
  { sites, name, ceilings: maxLimits, idempotency_key }: BatchRequest,
  seeds: ReadonlyMap<string, string>,
): Promise<{ runs: SiteRun[]; rejected: BatchRequest['sites'] }> {
  const urls = sites.map(({ key, typed }) => {
    const seed = seeds.get(key) ?? typed;
    // If the list was edited, a pending request is still repeated with its original URL.
    return splitSeedCredentials(seed).url === typed ? seed : typed;
  });
  const body = { name, urls, config: { ...maxLimits, ...config } };
  const batch = await create(body, idempotency_key).catch(rethrowReusedKeyError);

  const runs: SiteRun[] = [];
  const rejected: BatchRequest['sites'] = [];
  for (const [index, site] of sites.entries()) {
    const rejection = batch.rejected[rejected.length];
    if (rejection?.index === index) {
      recorder.saveFailure({ site: site.key }, rejection.code, rejection.message);
      rejected.push(site);
    } else {
      runs.push([site.key, batch.run_ids[runs.length] ?? '']);
    }
  }
  directory.record({ type: 'answer', idempotency_key, runs, batch_id: batch.id });
  return { runs, rejected };
}

function takeSites(
  sites: Iterable<BatchRequest['sites'][number]>,
  maxCount: number,
): BatchRequest['sites'] {
  const first = [];
  let characters = 0;
  for (const site of sites) {
    characters += site.typed.length;
    if (first.push(site) === maxCount || characters > MAX_REQUEST_CHARACTERS) break;
  }
  return first;
}
