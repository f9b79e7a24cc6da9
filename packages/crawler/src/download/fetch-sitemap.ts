import { FetchError, type HttpResponse } from '@mapmill/http';
import {
  createSitemapRecord,
  type SitemapCandidate,
  type SitemapChunk,
  type SitemapRecord,
} from '../model/sitemap-record.ts';
import { BodyText, type BodyError } from '../parsers/body/body-text.ts';
import type { ParsedSitemap } from '../parsers/thread/messages.ts';
import { parseSitemap } from '../parsers/thread/parse-sitemap.ts';
import type { DownloadOptions, Downloader } from './downloader.ts';
import {
  createMalformedIssue,
  createTruncatedIssue,
  createUnrecognizedIssue,
  getRequestIssue,
} from './sitemap-issues.ts';

const ACCEPT = 'application/xml,text/xml;q=0.9,*/*;q=0.8';
const PROBE_RETRIES = 2;
/** Once the map is stopped, a larger document is abandoned even if it has arrived. */
const MAX_BYTES_AFTER_CLOSE = 256 * 1024;

export interface SitemapSink {
  prefetchUntil: Promise<void> | undefined;
  /** How many documents of this size the map still expects. 0 keeps parsing on this thread. */
  expectedDocumentCount: number;
  isDropped: () => boolean;
  /** Called once the document is recognised. May return a promise that pauses the download. */
  onChunk: (chunk: SitemapChunk, childLocs: string[]) => Promise<void> | undefined;
}

export function getSitemapOptions({ isDeclared }: { isDeclared: boolean }): DownloadOptions {
  return { accept: ACCEPT, maxRetries: isDeclared ? undefined : PROBE_RETRIES };
}

/** Fetches and parses one document. A failure is reported in the record, and not thrown. */
export async function fetchSitemap(
  downloader: Downloader,
  candidate: SitemapCandidate,
  sink: SitemapSink,
): Promise<Readonly<SitemapRecord>> {
  const record = createSitemapRecord(candidate.href);
  const options = { ...getSitemapOptions(candidate), prefetchUntil: sink.prefetchUntil };
  try {
    await downloader.request(new URL(candidate.href), options, (response) =>
      readAttempt(downloader, response, candidate, record, sink),
    );
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    record.issue = getRequestIssue(record, error);
    if (record.status === null && error.isConnectionError) record.connectionError = error;
  }
  return record;
}

async function readAttempt(
  { job, signal }: Downloader,
  response: HttpResponse,
  { isDeclared }: SitemapCandidate,
  record: SitemapRecord,
  sink: SitemapSink,
): Promise<void> {
  const { url: base, status } = response;
  record.status = status;
  record.finalUrl = base.href;
  const body = new BodyText(response, job.options.maxSitemapBytes);
  const options = {
    base,
    strictDetection: status >= 300 || !isDeclared,
    checksProtocol: job.options.checkPages,
    yieldGroup: job.group,
  };
  const previousCount = record.entryCount;
  let entryCount = 0;

  for await (const parsed of parseSitemap(body, options, sink.expectedDocumentCount)) {
    const { pages, sitemaps, textLength, end } = parsed;
    const replayedCount = Math.min(pages.length, Math.max(0, previousCount - entryCount));
    entryCount += pages.length + sitemaps.length;
    record.entryCount = Math.max(record.entryCount, entryCount);
    record.bytes = Math.max(record.bytes, body.bytes);
    // An error response in the form of an empty sitemap is not a sitemap.
    if (status < 400 || entryCount > 0) record.format ??= parsed.format;
    const chunk = { record: { ...record }, base, pages, replayedCount, textLength };
    const capacity = record.format ? sink.onChunk(chunk, sitemaps) : undefined;
    if (end) return finishRecord(record, end, response, body.error);

    if (capacity) await response.pauseUntil(capacity);
    if (sink.isDropped() || (signal.aborted && body.bytes > MAX_BYTES_AFTER_CLOSE)) return;
  }
}

/** Records how a document ended. Throws to have the request retried. */
function finishRecord(
  record: SitemapRecord,
  end: NonNullable<ParsedSitemap['end']>,
  response: HttpResponse,
  error: BodyError | undefined,
): void {
  record.nextPage = end.nextPage;
  record.violations = end.violations;
  // After the closing tag, it does not matter how the connection ends.
  if (end.isComplete && record.format && error?.kind !== 'corrupt') {
    if (end.lostEntries > 0) record.issue = createMalformedIssue(record, end.lostEntries);
    else record.isComplete = true;
    return;
  }
  response.retryIfTransient();
  const isErrorPage = response.status >= 300 && !record.format;
  if (error?.kind === 'network' && !isErrorPage) throw error.error;
  record.issue = record.format
    ? createTruncatedIssue(record, error, end.exceededLimit)
    : createUnrecognizedIssue(record, error);
}
