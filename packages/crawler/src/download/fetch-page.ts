import { setTimeout as sleep } from 'node:timers/promises';
import { isCrawl } from '@mapmill/contracts';
import { FetchError, type HttpResponse } from '@mapmill/http';
import type { Issue } from '../model/issue.ts';
import type { RenderIssue } from '../model/page-record.ts';
import type { PageContent } from '../parsers/html/parse-page.ts';
import type { DownloadOptions, Downloader } from './downloader.ts';
import { readPageBody, type PageBody } from './page-body.ts';
import { getResponseIssue } from './page-issues.ts';

const PARSER_LOAD_DELAY_MS = 10;
const ACCEPT = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';

export interface PageOptions extends Omit<DownloadOptions, 'accept'> {
  isSeed: boolean;
  /** Returns a promise to wait for while the map has no capacity for a large page. */
  waitForCapacity?: (() => Promise<void> | undefined) | undefined;
}

export interface FetchedPage extends Omit<PageBody, 'error'> {
  /** Undefined unless the body is the page itself, in HTML. */
  content: PageContent | undefined;
  issue: Issue | undefined;
  /** The map was stopped before the end of the page. */
  wasInterrupted: boolean;
  /** `content` comes from the DOM after its scripts have run. */
  wasRendered?: boolean | undefined;
  renderIssue?: RenderIssue | undefined;
}

let parserModule:
  | Promise<typeof import('../parsers/thread/parse-page-concurrently.ts')>
  | undefined;

/** The delay lets a map's first requests leave before the import blocks the event loop. */
function loadParser(): NonNullable<typeof parserModule> {
  return (parserModule ??= sleep(PARSER_LOAD_DELAY_MS).then(
    () => import('../parsers/thread/parse-page-concurrently.ts'),
  ));
}

export async function parseHtml(
  { job, signal, network }: Downloader,
  { html = '', url, headers, encoding }: Pick<PageBody, 'html' | 'url' | 'headers' | 'encoding'>,
  isSeed: boolean,
): Promise<PageContent> {
  const options = {
    headers,
    encoding,
    includesDetails: job.options.checkPages,
    includesContentHash: isCrawl(job.options),
    detectsInventories: isSeed,
    yieldGroup: job.group,
    signal,
  };
  const allowsThread = network.budget.allowsThread && !isSeed;
  return (await loadParser()).parsePageConcurrently(html, url, options, allowsThread);
}

/** GETs and parses a page, or the part that arrives. Rejects with a `FetchError` if none does. */
export async function fetchPage(
  downloader: Downloader,
  url: URL,
  options: PageOptions,
): Promise<FetchedPage> {
  loadParser().catch(() => {});
  using permits = new DisposableStack();
  let permit: Promise<void> | undefined;
  const body = await downloadBody(downloader, url, options, () => {
    return (permit ??= acquireLargePagePermit(downloader, options, permits));
  });
  const { error, ...page } = body;
  const { html } = page;
  const wasClosed = downloader.signal.aborted;
  const parsed = html === undefined ? html : await parseHtml(downloader, body, options.isSeed);
  const issue = getResponseIssue(page.url.href, page.status, parsed, error);
  const content = page.status < 300 && issue?.code !== 'page_blocked' ? parsed : undefined;
  // The parser abandons a large page once the map is stopped.
  const isPartial = error !== undefined || (!wasClosed && downloader.signal.aborted);
  return { ...page, content, issue, wasInterrupted: isPartial && !issue };
}

async function acquireLargePagePermit(
  { job, network, signal }: Downloader,
  { waitForCapacity }: PageOptions,
  permits: DisposableStack,
): Promise<void> {
  for (let capacity = waitForCapacity?.(); ;) {
    await capacity;
    const release = await network.budget.largePages.acquire({ workspaceId: job.group, signal });
    // Other pages may have filled the buffer meanwhile. Waiting with the permit could deadlock.
    capacity = waitForCapacity?.();
    if (!capacity) return permits.defer(release);
    release();
  }
}

async function downloadBody(
  downloader: Downloader,
  url: URL,
  { isSeed, waitForCapacity: _waitForCapacity, ...requestOptions }: PageOptions,
  acquirePermit: () => Promise<void>,
): Promise<PageBody> {
  let longestPartial: PageBody | undefined;
  const options = { ...requestOptions, accept: ACCEPT, setsCookies: isSeed };
  async function readAttempt(response: HttpResponse): Promise<PageBody> {
    const body = await readPageBody(response, {
      isSeed,
      fingerprintsFiles: downloader.job.options.checkPages,
      acquireLargePagePermit: acquirePermit,
    });
    if (body.isSitemap) return body;
    response.retryIfTransient();
    if (body.error?.kind !== 'network') return body;
    if ((body.html?.length ?? 0) >= (longestPartial?.html?.length ?? 0)) longestPartial = body;
    throw body.error.error;
  }
  try {
    if (!isSeed) return await downloader.request(url, options, readAttempt);
    return await downloader.peek(url, options, readAttempt, ({ isSitemap }) => isSitemap);
  } catch (error) {
    if (longestPartial && error instanceof FetchError) return longestPartial;
    throw error;
  }
}
