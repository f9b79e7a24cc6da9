import { formatCount } from '@mapmill/text';
import { classifyLink, stripFragment } from '@mapmill/urls';
import type { SeedPage } from '../discovery/seed-page.ts';
import { toPageRecord, toRedirectRecord } from '../download/download-page.ts';
import type { EntryBatch } from '../model/entry-batch.ts';
import { getPackedSize } from '../model/outlinks.ts';
import { isDeadChain, type PageRecord, type PageResult } from '../model/page-record.ts';
import type { QueuedLink } from '../model/queued-link.ts';
import type { CheckQueue, CheckRequest } from '../output/check-queue.ts';
import type { PageStore } from '../state/page-store.ts';
import type {
  Download,
  DownloadContext,
  PrefetchLimits,
  RequestHandler,
} from '../state/request-queue.ts';
import { Soft404Detector } from '../state/soft-404.ts';
import type { CrawlContext } from './crawl-context.ts';
import type { FetchRules } from './fetch-rules.ts';
import type { LinkFollower } from './link-follower.ts';
import { PageDownloads } from './page-downloads.ts';
import { PageProgress } from './page-progress.ts';
import { MAX_CONCURRENCY } from './sitemap-prefetch.ts';

/** The most page requests in the queue. The window depends only on counts, and never on timing. */
const MAX_WINDOW = 1024;
/** An audit's window grows slowly, so that link targets are checked soon after they are found. */
const AUDIT_WINDOW = { initial: 4, perProcessedRequest: 1 / 4 };
const PREFETCH_BYTES = 4 * 1024 * 1024;

interface PageRequest extends CheckRequest {
  /** Set if the page is listed and its links are followed. Otherwise it is only checked. */
  link?: QueuedLink | undefined;
  /** It is a nonexistent URL, which shows how the host reports a missing page. */
  isProbe?: boolean;
}

interface NumberedRequest extends PageRequest {
  sequence: number;
}

/** Requests pages, for following links and for checking pages alike. */
export class PageHandler implements RequestHandler<NumberedRequest, PageRecord[], void> {
  readonly #context: CrawlContext;
  readonly #pages: PageStore;
  readonly #rules: FetchRules;
  readonly #checks: CheckQueue | undefined;
  readonly #downloads: PageDownloads;
  readonly #progress: PageProgress;
  /** The link targets that an audit has requested, and that are still in the frontier. */
  readonly #checkedEarly = new Set<string>();
  #follower: LinkFollower | undefined;
  #soft404: Soft404Detector | undefined;
  #enqueuedCount = 0;
  #processedCount = 0;

  constructor(
    context: CrawlContext,
    pages: PageStore,
    rules: FetchRules,
    checks: CheckQueue | undefined,
  ) {
    this.#context = context;
    this.#pages = pages;
    this.#rules = rules;
    this.#checks = checks;
    this.#progress = new PageProgress(context, pages);
    const canFollowRedirect = (url: URL): boolean =>
      rules.canFetch(url) && classifyLink(url) === 'page';
    this.#downloads = new PageDownloads(context, pages, canFollowRedirect);
  }

  /** Takes over the seed's responses. With a `follower`, it yields the seed page. */
  async *start(
    seed: SeedPage,
    follower: LinkFollower | undefined,
  ): AsyncGenerator<EntryBatch, void> {
    const { site, summary } = this.#context;
    const { scope } = site;
    const records = seed.responses.flatMap((response) => {
      // The seed's `content` and `links` include what a browser has added.
      const content = seed.content && { ...seed.content, links: seed.links };
      const page = response.url === seed.url ? { ...response, content } : response;
      return [
        ...response.redirects.map((redirect) => toRedirectRecord(redirect, scope)),
        ...(scope.contains(page.url) ? [toPageRecord(page, scope, follower !== undefined)] : []),
      ];
    });
    const seedUrls = records.map(({ url }) => url);
    this.#soft404 = new Soft404Detector(
      seedUrls,
      scope.site,
      site.isOnlyDirectory ? site.directory : '',
    );
    this.#follower = follower;
    // The seed counts as one page, whatever its redirects: they were followed to find the site.
    if (seedUrls[0]) this.#pages.reserve(seedUrls[0]);
    this.#progress.start(seed.wasRendered);
    for (const record of records) this.#pages.add(record, false);
    summary.trackProgress(() => this.#progress.getProgress(this.#countUnreserved()));
    if (follower) yield await follower.addSeed(seed, records);
  }

  /** Moves requests from the frontier and the check queue to the request queue. */
  fillQueue(): void {
    const { downloader, job } = this.#context;
    const isAudit = job.options.checkPages && this.#follower !== undefined;
    const { initial, perProcessedRequest } = AUDIT_WINDOW;
    const auditWindow = isAudit ? initial + this.#processedCount * perProcessedRequest : Infinity;
    while (!downloader.signal.aborted && !this.#pages.isOverLimit) {
      // Half of the remaining pages are left for redirect targets, which are not known yet.
      const maxLength = Math.min(MAX_WINDOW, auditWindow, Math.max(1, this.#pages.remainingCount));
      const request =
        this.#enqueuedCount - this.#processedCount < maxLength && this.#getNextRequest();
      if (!request) return;
      const isFetched = request.link?.isFetched ?? true;
      if (isFetched && !this.#pages.reserve(request.url))
        return this.#follower?.postpone(request.link);
      const probeUrl = isFetched && this.#soft404?.createProbeUrl(request.url);
      if (probeUrl) this.#enqueue({ url: probeUrl, isProbe: true });
      this.#enqueue(request);
    }
  }

  getPrefetchLimits(stallCount: number): PrefetchLimits {
    const { remainingCount, needsChecks } = this.#context.output;
    const distance = remainingCount === 0 && needsChecks ? MAX_WINDOW : remainingCount + stallCount;
    return { concurrency: MAX_CONCURRENCY, distance, bytes: PREFETCH_BYTES };
  }

  canPrefetch(request: NumberedRequest): boolean {
    return this.#isNeeded(request);
  }

  async download(
    request: NumberedRequest,
    queue: DownloadContext<NumberedRequest, PageRecord[]>,
  ): Promise<void> {
    const { url, link, isProbe, sequence } = request;
    if (isProbe) return queue.push([await this.#downloads.downloadProbe(url, queue)], 0);
    if (link?.isFetched === false) return;
    const getDistance = (): number => sequence - this.#processedCount;
    const records = await this.#downloads.downloadChain(url, queue, getDistance);
    queue.push(
      records,
      records.reduce((size, { outlinks }) => size + getPackedSize(outlinks), 0),
    );
  }

  async *process(
    download: Download<NumberedRequest, PageRecord[], void>,
  ): AsyncGenerator<EntryBatch, void> {
    const { request } = download;
    const { url, fallbackUrl, link, isProbe } = request;
    let batch: EntryBatch = { source: 'page', entries: [], base: this.#context.site.seed };
    if (this.#isNeeded(request)) {
      const records = (await download.readChunk()) ?? [];
      await download.getResult();
      if (isProbe) for (const record of records) this.#soft404?.addProbe(record);
      else for (const record of records) this.#commit(record);
      const chain = link?.isFetched === false ? [] : this.#pages.getChain(url);
      if (link && this.#follower) batch = await this.#follower.visit(link, chain);
      if (fallbackUrl) this.#checkFallback(chain, fallbackUrl);
    }
    yield batch;
    this.#processedCount += 1;
    this.fillQueue();
  }

  finish(): void {
    const { job, summary, downloader, output } = this.#context;
    this.#progress.finish();
    if (downloader.signal.aborted && output.needsChecks && this.#checks?.dequeueRequest()) {
      summary.markInterrupted();
    }
    if (!this.#pages.isOverLimit) return;
    const message = `Stopped fetching after ${formatCount(job.options.maxPages, 'page')}. Raise maxPages to fetch the rest.`;
    summary.addIssue({ code: 'too_many_pages', message, truncates: 'pages' });
  }

  #enqueue(request: PageRequest): void {
    this.#context.queue.enqueue(this, { ...request, sequence: this.#enqueuedCount++ });
  }

  /** After `limit` is reached, only the checks of listed links are needed. */
  #isNeeded({ link }: PageRequest): boolean {
    const { remainingCount, needsChecks } = this.#context.output;
    return remainingCount > 0 || (needsChecks && !(link && link.depth > 0));
  }

  #getNextRequest(): PageRequest | undefined {
    const { output } = this.#context;
    const follower = output.remainingCount > 0 ? this.#follower : undefined;
    const request = follower?.dequeue();
    if (request?.link) this.#checkedEarly.delete(request.url);
    else if (request) this.#checkedEarly.add(request.url);
    // The frontier has most of the links to check, and pending requests may add to it.
    if (request || follower?.hasPendingLinks) return request;
    return output.needsChecks ? this.#checks?.dequeueRequest() : undefined;
  }

  #commit(record: PageRecord): void {
    if (this.#pages.get(record.url) || !this.#pages.reserve(record.url)) return;
    const documentHash = this.#pages.get(stripFragment(record.url))?.contentHash;
    const result = this.#pages.add(record, this.#soft404?.isSoft404(record, documentHash) ?? false);
    this.#downloads.release(record.url);
    if (record.outcome === 'interrupted') this.#context.summary.markInterrupted();
    this.#progress.addRecord(record);
    this.#follower?.addRecord(record, result);
  }

  #checkFallback(chain: PageResult[], url: string): void {
    if (!isDeadChain(chain) || !this.#rules.canFetch(new URL(url), true)) return;
    if (this.#pages.reserve(url)) this.#enqueue({ url });
  }

  /** How many pages are waiting to be requested. A page in several queues counts once. */
  #countUnreserved(): number {
    const { output, job } = this.#context;
    const checkCount = output.needsChecks ? (this.#checks?.requestCount ?? 0) : 0;
    if (!this.#follower) return checkCount;
    // After `limit` is reached, only listed links are requested.
    const count =
      output.remainingCount > 0
        ? this.#follower.queuedCount - this.#checkedEarly.size
        : Math.min(checkCount, (job.options.limit ?? 0) - this.#pages.reservedCount);
    return Math.max(0, count);
  }
}
