import { basename } from 'node:path';
import { isCrawl, mapOptionsSchema, nameSchema, validate } from '@mapmill/contracts';
import { getMaxOpenSockets } from '@mapmill/http';
import type { RequestPages } from '@mapmill/results';
import { ApiError, type MapmillClient, type MapResult } from '@mapmill/sdk';
import pLimit from 'p-limit';
import { PageRequester } from '../diff/page-requests.ts';
import { UsageError } from '../failure.ts';
import { readMapOptions } from '../map/options.ts';
import { createClient, RESTART_MAX_RETRIES } from '../runs/client.ts';
import type { BatchFlags } from './flags.ts';
import { redactOptions, runConcurrently, type Job, type Mapper } from './mapper.ts';
import { isBacklogFull, submitSites, type SiteRun, type Submission } from './submitter.ts';

const DOWNLOAD_CONCURRENCY = 32;

export async function createServerMapper(file: string, flags: BatchFlags): Promise<Mapper> {
  const name = getBatchName(file, flags.name);
  const config = await readMapOptions(flags);
  const { proxy, ...mapOptions } = config;
  const options = validate(mapOptionsSchema, mapOptions);

  const serverFlags = { ...flags, server: flags.server === true ? undefined : flags.server };
  const { workspace, limits } = await createClient(serverFlags).account();
  const client = createClient(serverFlags, RESTART_MAX_RETRIES);
  const clientWithoutRetries = createClient(serverFlags, 0);
  // Use the server's maximums, because a local map has no default `limit` or `timeout`.
  const timeout = isCrawl(options) ? limits.max_crawl_timeout : limits.max_timeout;
  const maxLimits = { limit: limits.max_limit, timeout };

  return {
    workspace: workspace.id,
    options: { ...redactOptions(options), proxy },
    fetchesPages: isCrawl(options),
    async run(job) {
      const create: Submission['create'] = (body, idempotencyKey) => {
        const call = { idempotencyKey, signal: job.stop.signal };
        // If the backlog is full, `submitSites` sends a smaller request instead of retrying this
        // one.
        return clientWithoutRetries.batches.create(body, call).catch((error: unknown) => {
          if (isBacklogFull(error)) throw error;
          return client.batches.create(body, call);
        });
      };
      const retry: Submission['retry'] = (id, options) =>
        client.runs.retry(id, { ...options, signal: job.stop.signal });
      // Half of the sockets are reserved for fetch's idle connections.
      const limit = pLimit(Math.min(DOWNLOAD_CONCURRENCY, getMaxOpenSockets() >> 1));
      // A request from this process would bypass the proxy plan.
      const requester = proxy ? undefined : new PageRequester(flags, options);
      const seeds = new Map(job.sites.map((site) => [site.key, site.typedWithCredentials]));
      const createRequests = ([site]: SiteRun) =>
        requester?.forSite(seeds.get(site) ?? site, job.stop.signal);
      let downloads = Promise.resolve();
      const download = (runs: SiteRun[]): Promise<void> =>
        runConcurrently(runs, limit, job.stop, (run) =>
          saveRun(client, job, run, createRequests(run)),
        );
      try {
        for await (const runs of submitSites(job, { create, retry, name, config, maxLimits })) {
          downloads = downloads.then(() => download(runs));
        }
      } finally {
        // Save the runs that were already charged, even if the server rejects further requests.
        await downloads;
      }
    },
  };
}

function getBatchName(file: string, given: string | undefined): string | undefined {
  if (given === undefined) {
    return file === '-' ? undefined : nameSchema.safeParse(basename(file)).data;
  }
  const name = nameSchema.safeParse(given).data;
  if (!name) throw new UsageError(`--name must be 1 to ${nameSchema.maxLength} characters long.`);
  return name;
}

async function saveRun(
  client: MapmillClient,
  job: Job,
  [site, id]: SiteRun,
  requestPages: RequestPages | undefined,
): Promise<void> {
  const { recorder, stop } = job;
  const run = await client.runs.wait(id, { signal: stop.signal }).catch((error: unknown) => {
    if (error instanceof ApiError && error.code === 'RUN_NOT_FOUND') return undefined;
    throw error;
  });
  const origin = { site, run_id: id, mapped_at: run?.completed_at ?? undefined };
  if (!run)
    return recorder.saveFailure(origin, 'RUN_NOT_FOUND', 'The run was deleted on the server.');
  if (!run.result_data) {
    const message = run.last_error ?? 'The run was cancelled on the server.';
    return recorder.saveFailure(origin, run.error_code ?? 'CANCELLED', message);
  }

  const result: MapResult = { links: [], sitemaps: [], sitemap_details: [], ...run.result_data };
  const { links, ...summary } = result;
  async function* batches(): AsyncGenerator<MapResult['links']> {
    if (links.length > 0) yield links;
  }
  await recorder.saveResult(origin, { batches, summary }, requestPages);
}
