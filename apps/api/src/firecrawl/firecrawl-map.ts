import {
  isFinal,
  MapmillError,
  type FirecrawlRequest,
  type Link,
  type RunConfig,
} from '@mapmill/contracts';
import { cancelPendingRun, cancelRun, type StoredRun } from '@mapmill/store';
import { serializeItems, StreamedArray } from '../http/json-stream.ts';
import type { RequestContext } from '../http/route.ts';
import { admitOne } from '../runs/admit.ts';
import { isCompleted, readRun, waitForRun, type CompletedRun } from '../runs/read-run.ts';
import { iterateLinkBatches } from '../runs/run-links.ts';
import type { Services } from '../services.ts';
import { warnAboutNativeOptions, toConfig, warnAboutUnknownFields } from './firecrawl-config.ts';

// Grace period after `timeout` for storing partial results. Firecrawl's clients wait 5 s beyond
// `timeout`.
const GRACE_MS = 4000;

/** The behaviour that differs between Firecrawl's API versions. */
export interface FirecrawlVersion {
  knownFields: object;
  sitemapMode: RunConfig['sitemapMode'];
  formatLink: (link: Link) => unknown;
}

export async function handleFirecrawlMap(
  services: Services,
  context: RequestContext<unknown, FirecrawlRequest>,
  { knownFields, sitemapMode, formatLink }: FirecrawlVersion,
): Promise<void> {
  const config = toConfig(services, context.body, sitemapMode);
  const deadline = performance.now() + config.timeout;
  const { run } = await admitOne(services, context, {
    url: context.body.url,
    config,
    isTask: true,
    timeoutFromArrival: true,
    fieldName: (option) => option.replace('proxy.', 'location.'),
  });
  const stored = requireResult(await waitOrCancel(services, context, run.id, deadline), config);

  async function* generateLinkChunks(): AsyncGenerator<string> {
    for await (const batch of iterateLinkBatches(services.db, stored))
      yield serializeItems(batch.map(formatLink));
  }
  const warnings = [
    ...stored.run.result_data.warnings,
    ...warnAboutNativeOptions(stored.run.result_data.warnings, knownFields),
    ...warnAboutUnknownFields(context.body, knownFields),
  ];
  await services.downloads.sendJson(context, {
    success: true,
    id: run.id,
    links: new StreamedArray(generateLinkChunks()),
    warning: warnings.join(' ') || undefined,
  });
}

// Cancels, and so refunds, a run that exceeds `deadline`: after a timeout error the caller cannot
// fetch its result.
async function waitOrCancel(
  services: Services,
  context: RequestContext,
  id: string,
  deadline: number,
): Promise<StoredRun> {
  const steps = [
    { until: deadline, cancel: cancelPendingRun },
    { until: deadline + GRACE_MS, cancel: cancelRun },
  ];
  for (const { until, cancel } of steps) {
    const stored = await waitForRun(services, context, id, until - performance.now());
    if (isFinal(stored.run.status)) return stored;
    if (context.response.closed || services.waiters.isClosed) {
      const message = `The server is stopping. Run ${id} continues, and can be read through the runs API.`;
      throw new MapmillError('SERVICE_UNAVAILABLE', message, { retryAfterSeconds: 1 });
    }
    await cancel(services.db, context.caller.workspaceId, id);
  }
  return readRun(services, context, id);
}

function requireResult(stored: StoredRun, { timeout }: RunConfig): CompletedRun {
  if (isCompleted(stored)) return stored;
  const { status, started_at, error_code, last_error } = stored.run;
  if (status === 'failed') throw new MapmillError('MAP_FAILED', `${last_error} (${error_code})`);
  const reason = started_at ? 'was cancelled before it ended' : 'never started';
  throw new MapmillError(
    'REQUEST_TIMEOUT',
    `The map ${reason} (timeout: ${timeout} ms). It is not charged.`,
  );
}
