import { shouldYield, yieldToEventLoop, type Clock } from '@mapmill/concurrency';
import { FetchError, type HttpResponse } from '@mapmill/http';
import { canFollowLinks, type MapJob } from '../../model/map-job.ts';
import type { PageOutcome, PageRecord } from '../../model/page-record.ts';
import type { RobotsPolicy } from '../robots-policy.ts';
import type { LogAccess } from './log-access.ts';
import type { LogReader } from './log-reader.ts';
import type { LoggedRequestOptions } from './logged-session.ts';
import {
  confirmsStored,
  getValidators,
  isConditionResponse,
  type Validators,
} from './validators.ts';

/** After failing in this many attempts of a map, a page is not tried again, so that each attempt advances. */
const MAX_FAILURE_COUNT = 3;
const TRANSIENT_OUTCOMES = new Set<PageOutcome>(['failed', 'blocked']);
/** A faster failure without a response, as while the network is down, is cheap to try again. */
const MIN_COUNTED_FAILURE_MS = 1000;
/** Ends a download at a response to its conditions. It is shared, because a stack trace is expensive. */
const CONDITION_RESPONSE = new Error('The response to a conditional request has no page.');

interface StoredPage {
  record: PageRecord;
  /** The origin to which the record's host aliases were resolved. */
  site: string;
  validators?: Validators | undefined;
  failureCount?: number | undefined;
}

export interface PageDownload {
  downloader: {
    job: MapJob;
    network: { clock: Clock };
    policy: RobotsPolicy | undefined;
    signal: AbortSignal;
  };
  url: string;
  site: string;
  /** Downloads the page, with `options` added to its request. */
  download: (options: Pick<LoggedRequestOptions, 'headers' | 'onResponse'>) => Promise<PageRecord>;
}

/** Returns the logged record of a page, or else downloads and logs it. */
export async function downloadLoggedPage(log: LogAccess, page: PageDownload): Promise<PageRecord> {
  const { downloader, url, site, download } = page;
  // A crawl requests each page once, and its outlinks are most of the log's size.
  const readEntry = (reader: LogReader) =>
    canFollowLinks(downloader.job)
      ? reader.takeEntry<StoredPage>(url)
      : reader.getEntry<StoredPage>(url);
  const stored = readEntry(log.resumed)?.value;
  const isFinal = stored?.site === site && (stored.failureCount ?? Infinity) >= MAX_FAILURE_COUNT;
  if (isFinal && (await canReplay(page))) {
    log.replayedRecords.add(stored.record);
    return stored.record;
  }

  let validators: Validators | undefined;
  let hasResponse = false;
  function onResponse(response: HttpResponse): void {
    hasResponse = true;
    validators = getValidators(response);
  }
  const { clock } = downloader.network;
  const startedAt = clock.now();
  const previous = readEntry(log.previous);
  // Another release may parse the same page differently.
  const known =
    previous?.isCurrentRelease && previous.value.site === site && previous.value.validators;
  let record: PageRecord | undefined;
  if (known) {
    let isConfirmed = false;
    try {
      record = await download({
        headers: known.conditions,
        onResponse(response) {
          if (!isConditionResponse(response)) return onResponse(response);
          isConfirmed = confirmsStored(response, known);
          throw CONDITION_RESPONSE;
        },
      });
    } catch (error) {
      if (error !== CONDITION_RESPONSE) throw error;
    }
    if (isConfirmed) {
      log.writer?.write(url, previous.json);
      return previous.value.record;
    }
  }
  record ??= await download({ onResponse });
  // Once the map is stopped, a download, parse or rendering may have been incomplete.
  if (!log.writer || downloader.signal.aborted || record.outcome === 'disallowed') return record;

  const entry: StoredPage = { record, site };
  if (isTransient(record)) {
    if (!hasResponse && clock.now() - startedAt < MIN_COUNTED_FAILURE_MS) return record;
    entry.failureCount = (stored?.failureCount ?? 0) + 1;
  } else if (dependsOnlyOnResponse(record, downloader.job)) entry.validators = validators;
  log.writer.write(url, Buffer.from(JSON.stringify(entry)));
  return record;
}

/** Applies robots.txt as a request would, because the summary reports its effects. */
async function canReplay({ downloader, url }: PageDownload): Promise<boolean> {
  const { policy, job, signal } = downloader;
  while (shouldYield(job.group)) await yieldToEventLoop(job.group);
  try {
    await policy?.beforeRequest(new URL(url));
  } catch (error) {
    if (error instanceof FetchError) return false;
    throw error;
  }
  return !signal.aborted;
}

function isTransient(record: PageRecord): boolean {
  const { outcome, renderIssue } = record;
  return (
    TRANSIENT_OUTCOMES.has(outcome) ||
    (renderIssue !== undefined && renderIssue.kind !== 'unexpanded')
  );
}

/** The content of a rendered page can change although its HTML does not. */
function dependsOnlyOnResponse(record: PageRecord, job: MapJob): boolean {
  return (
    !record.wasRendered &&
    record.outcome !== 'needs_browser' &&
    job.options.browserMode !== 'always'
  );
}
