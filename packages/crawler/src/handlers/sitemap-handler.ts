import { isFeed, type SitemapOutcome } from '@mapmill/contracts';
import { isRetryableStatus } from '@mapmill/http';
import { stripFragment } from '@mapmill/urls';
import { createUnreachableError } from '../discovery/resolve-site.ts';
import type { SubdomainOutcome } from '../discovery/subdomains.ts';
import type { EntryBatch } from '../model/entry-batch.ts';
import { isNotFoundStatus, type Issue } from '../model/issue.ts';
import {
  createSitemapRecord,
  toSitemapDetail,
  type SitemapCandidate,
  type SitemapChunk,
  type SitemapRecord,
  type SitemapRequest,
} from '../model/sitemap-record.ts';
import type { Download, PrefetchLimits, RequestHandler } from '../state/request-queue.ts';
import type { CrawlContext } from './crawl-context.ts';
import type { DeferredEntries } from './deferred-entries.ts';
import { SitemapDownloads } from './sitemap-downloads.ts';
import { getSitemapPrefetchLimits } from './sitemap-prefetch.ts';

const MAX_INDEX_DEPTH = 32;
/** A sitemap with more entries is not a list of a manual's versions. */
const MAX_SAMPLE_URLS = 100;

type SitemapDownload = Download<SitemapRequest, SitemapChunk, Readonly<SitemapRecord>>;

/** Processes sitemaps and feeds in document order, and decides which of them count. */
export class SitemapHandler implements RequestHandler<
  SitemapRequest,
  SitemapChunk,
  Readonly<SitemapRecord>
> {
  /** Whether a sitemap of the seed's host has listed one of the site's pages. */
  hasSitemap = false;
  /** Whether that sitemap is declared by robots.txt or by a page. */
  hasDeclaredSitemap = false;
  /** Whether a sitemap of the seed's host is truncated, or a child of its index is missing. */
  hasUnreadEntries = false;
  /** The `loc` of the first entries. */
  readonly sampleUrls: string[] = [];
  readonly subdomainOutcomes = new Map<string, SubdomainOutcome>();
  readonly #context: CrawlContext;
  readonly #downloads: SitemapDownloads;
  readonly #deferred: DeferredEntries;
  readonly #initialLinks: number;
  /** The URLs that have been processed, and whether each is in `sitemap_details`. */
  readonly #isReported = new Map<string, boolean>();
  /** The URLs, after redirects, of the accepted sitemaps. */
  readonly #finalUrls = new Set<string>();
  /** The children of any other request are ignored. */
  readonly #accepted = new WeakSet<SitemapRequest>();
  readonly #failedProbes: { request: SitemapRequest; record: SitemapRecord }[] = [];
  #documentCount = 0;
  #urlsetCount = 0;
  #hasSitemapDocument = false;
  #hasNormalResponse = false;

  constructor(context: CrawlContext, deferred: DeferredEntries) {
    this.#context = context;
    this.#deferred = deferred;
    this.#downloads = new SitemapDownloads(context);
    this.#initialLinks = context.output.remainingCount;
    context.summary.trackProgress(() => this.#downloads.progress);
  }

  enqueue(candidates: SitemapCandidate[]): void {
    for (const candidate of candidates) {
      const { href } = this.#context.site.scope.resolveAlias(new URL(candidate.href));
      const request = { ...candidate, href: stripFragment(href), depth: 0 };
      if (this.#downloads.admit(request)) this.#context.queue.enqueue(this, request);
    }
  }

  readonly download: SitemapDownloads['download'] = (request, queue) =>
    this.#downloads.download(request, queue);

  canPrefetch({ href, depth }: SitemapRequest): boolean {
    return !this.#downloads.isStarted(href) && depth <= MAX_INDEX_DEPTH;
  }

  getPrefetchLimits(stallCount: number): PrefetchLimits {
    const statistics = {
      remainingLinks: this.#context.output.remainingCount,
      initialLinks: this.#initialLinks,
      remainingDocuments: this.#context.job.options.maxSitemaps - this.#documentCount,
      urlsetCount: this.#urlsetCount,
      averageBytes: this.#downloads.averageBytes,
    };
    return getSitemapPrefetchLimits(statistics, stallCount);
  }

  async *process(download: SitemapDownload): AsyncGenerator<EntryBatch, void> {
    const { request, readChunk, getResult } = download;
    const { href, index, isDeclared } = request;
    const { job, output, summary } = this.#context;
    const isReported = this.#isReported.get(href);
    // A probe that found nothing is repeated if the site declares it, since that is then a warning.
    const isRepeat = isReported || (isReported === false && !isDeclared);
    if (isRepeat || (index && !this.#accepted.has(index))) return;
    this.#isReported.set(href, false);
    if (output.remainingCount === 0) {
      this.#accepted.add(request);
      if (isDeclared) this.#report(request, createSitemapRecord(href));
      return;
    }

    // A probe counts against the limits only if it finds a sitemap, so it is requested first.
    const limitIssue = this.#getLimitIssue(request);
    if (isDeclared && limitIssue) return this.#skip(request, createSitemapRecord(href), limitIssue);
    if (isDeclared) this.#documentCount += 1;
    const chunk = await readChunk();
    if (!chunk) {
      const record = await getResult();
      if (job.onlySitemap && !index && record.connectionError) {
        throw createUnreachableError(job.onlySitemap, record.connectionError);
      }
      if (request.asPage) yield request.asPage;
      return this.#conclude(request, record);
    }

    const { record, declaredRecord } = chunk;
    if (this.#finalUrls.has(record.finalUrl)) {
      // The document at the fallback URL is not the sitemap that is missing.
      if (declaredRecord) this.#conclude(request, declaredRecord);
      else if (isDeclared) this.#report(request, record, 'duplicate');
      return;
    }
    if (limitIssue) return this.#skip(request, record, limitIssue);
    this.#accepted.add(request);
    this.#finalUrls.add(record.finalUrl);
    this.#hasSitemapDocument ||= !isFeed(record.format) && !request.subdomain;
    if (!isDeclared) this.#documentCount += 1;
    if (record.url !== href) {
      const message = `The sitemap that the site declares as ${href} was read at ${record.url} instead.`;
      summary.addIssue({ code: 'sitemap_relocated', url: record.url, message });
    }
    yield* this.#readEntries(download, chunk);
  }

  /** Reports what can be decided only after every document has been processed. */
  finish(): void {
    const { summary } = this.#context;
    for (const { request, record } of this.#failedProbes) {
      if (this.#canHidePages(request, record)) {
        summary.addIssue(record.issue);
        this.#report(request, record);
      } else if (record.issue) {
        const note = { code: 'sitemap_guess_failed', truncates: undefined, isNote: true } as const;
        summary.addIssue({ ...record.issue, ...note });
      }
    }
    summary.addIssues(this.#downloads.getIssues());
  }

  async *#readEntries(
    { request, readChunk, getResult }: SitemapDownload,
    firstChunk: SitemapChunk,
  ): AsyncGenerator<EntryBatch, void> {
    let hasOwnPage = false;
    for (let chunk: SitemapChunk | undefined = firstChunk; chunk; chunk = await readChunk()) {
      if (!hasOwnPage && this.#hasOwnPage(chunk)) {
        hasOwnPage = true;
        this.#recordCoverage(request, chunk);
      }
      yield* this.#toBatches(request, chunk);
      if (this.#context.output.remainingCount === 0) return this.#report(request, chunk.record);
    }
    if (firstChunk.record.format !== 'index') this.#urlsetCount += 1;
    this.#conclude(request, await getResult());
  }

  *#toBatches(request: SitemapRequest, chunk: SitemapChunk): Generator<EntryBatch, void> {
    const { pages, replayedCount, base, record } = chunk;
    const source = isFeed(record.format) ? 'feed' : 'sitemap';
    const fields = { source, base, document: toSitemapDetail(request, record).url } as const;
    const batches: EntryBatch[] = [
      { ...fields, entries: pages.slice(0, replayedCount), isReplay: true },
      { ...fields, entries: pages.slice(replayedCount) },
    ];
    for (const batch of batches.filter(({ entries }) => entries.length > 0)) {
      if (source === 'feed') yield* this.#deferred.addFeedItems(batch);
      else yield batch;
    }
    if (source === 'feed') return;
    this.#deferred.addAlternates(pages, base);
    const sample = request.subdomain
      ? []
      : pages.slice(0, MAX_SAMPLE_URLS - this.sampleUrls.length);
    this.sampleUrls.push(...sample.map(({ loc }) => loc));
  }

  /** Whether a probe that failed is probably a document that the list needs. */
  #canHidePages(request: SitemapRequest, { status, connectionError }: SitemapRecord): boolean {
    if (request.asPage) return true;
    if (this.#hasSitemapDocument) return false;
    const isNextPageOfFeed = request.index !== undefined;
    const isServerFailure = isRetryableStatus(status ?? 0) || connectionError?.kind === 'timeout';
    // A site that responds normally for other names, and fails for this one, has something there.
    return isNextPageOfFeed || (isServerFailure && this.#hasNormalResponse);
  }

  #hasOwnPage({ pages, base }: SitemapChunk): boolean {
    const { scope } = this.#context.site;
    return pages.some(({ loc, fallbacks = [] }) =>
      [loc, ...fallbacks].some((href) => {
        const url = scope.parseEntry(href, base);
        return url && scope.contains(url);
      }),
    );
  }

  #recordCoverage(request: SitemapRequest, { record, replacedHost }: SitemapChunk): void {
    const { summary } = this.#context;
    if (replacedHost) {
      const message = `The sitemap ${record.url} lists its pages on ${replacedHost}, which is not the site's host. They are listed on the site's own host.`;
      summary.addIssue({ code: 'host_replaced', url: record.url, message });
    }
    if (request.subdomain) return void this.subdomainOutcomes.set(request.subdomain, 'read');
    summary.addCoverage(isFeed(record.format) ? 'feed' : 'sitemap');
    if (isFeed(record.format)) return;
    let root = request;
    while (root.index) root = root.index;
    this.hasSitemap = true;
    this.hasDeclaredSitemap ||= root.isDeclared && root.parent !== null;
  }

  #conclude(request: SitemapRequest, record: SitemapRecord): void {
    const { summary } = this.#context;
    const { format, status, isComplete, issue, violations = [] } = record;
    const { isDeclared, subdomain, asPage } = request;
    if (!subdomain) this.#hasNormalResponse ||= status === 200 || isNotFoundStatus(status);
    if (!isComplete && !issue) summary.markInterrupted();
    if (isDeclared || format) {
      const sitemap = toSitemapDetail(request, record).url;
      summary.addIssue(issue);
      if (issue && !subdomain && (issue.truncates || request.index)) this.hasUnreadEntries = true;
      summary.addEvidence({
        breaches: Array.from(violations, ([kind, { count, examples }]) => ({
          sitemap,
          kind,
          count,
          examples,
        })),
      });
      this.#report(request, record);
    } else if (issue?.code === 'sitemap_failed') {
      if (subdomain && !asPage) this.subdomainOutcomes.getOrInsert(subdomain, 'unreachable');
      else this.#failedProbes.push({ request, record });
    }
  }

  #skip(request: SitemapRequest, record: SitemapRecord, issue: Issue): void {
    this.#context.summary.addIssue(issue);
    this.#report(request, record, 'skipped');
  }

  #report(request: SitemapRequest, record: SitemapRecord, outcome?: SitemapOutcome): void {
    this.#isReported.set(request.href, true);
    const detail = toSitemapDetail(request, record, outcome);
    if (isFeed(detail.format)) this.#deferred.addFeedDetail(detail);
    else this.#context.summary.addSitemap(detail);
  }

  #getLimitIssue({ depth }: SitemapRequest): Issue | undefined {
    const { maxSitemaps } = this.#context.job.options;
    if (this.#documentCount >= maxSitemaps) {
      const message = `The site has more than ${maxSitemaps} sitemaps, and the rest were not read. Raise maxSitemaps to read them.`;
      return { code: 'too_many_sitemaps', message, truncates: 'sitemaps' };
    }
    if (depth <= MAX_INDEX_DEPTH) return undefined;
    const message = `Sitemap indexes are nested more than ${MAX_INDEX_DEPTH} deep, and the deeper ones were not read.`;
    return { code: 'sitemaps_too_deep', message, truncates: 'sitemaps' };
  }
}
