import type { MapProgress } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { downloadSitemap } from '../download/download-sitemap.ts';
import { ExampleCounter } from '../model/example-counter.ts';
import type { Issue } from '../model/issue.ts';
import type { SitemapChunk, SitemapRecord, SitemapRequest } from '../model/sitemap-record.ts';
import type { DownloadContext } from '../state/request-queue.ts';
import type { CrawlContext } from './crawl-context.ts';

/** How many sitemaps beyond `maxSitemaps` may be queued, and the total length of their URLs. */
const MAX_QUEUED = { count: 100_000, length: 32 * 1024 * 1024 };
const LINKS_PER_LARGE_DOCUMENT = 20_000;
const ENTRY_OVERHEAD_BYTES = 150;

/** The download side of `SitemapHandler`. Its counts include prefetches, so they depend on timing. */
export class SitemapDownloads {
  readonly #context: CrawlContext;
  readonly #started = new Set<string>();
  /** The sitemaps that are declared or were recognised, and those of them that have been read. */
  readonly #found = new Set<string>();
  readonly #finished = new Set<string>();
  readonly #invalidChildren = new ExampleCounter();
  readonly #queued = { count: 0, length: 0 };
  #isOverflowing = false;
  #bytes = 0;

  constructor(context: CrawlContext) {
    this.#context = context;
  }

  get progress(): Partial<MapProgress> {
    return {
      sitemaps_found: this.#found.size,
      sitemaps_read: this.#finished.size,
      bytes: this.#bytes,
    };
  }

  get averageBytes(): number {
    return this.#bytes / this.#finished.size;
  }

  isStarted(href: string): boolean {
    return this.#started.has(href);
  }

  /** Counts a request that is about to be queued. Returns false if the queue is full. */
  admit({ href, isDeclared }: SitemapRequest): boolean {
    const queued = this.#queued;
    queued.count += 1;
    queued.length += href.length;
    this.#isOverflowing ||=
      queued.count > this.#context.job.options.maxSitemaps + MAX_QUEUED.count ||
      queued.length > MAX_QUEUED.length;
    if (isDeclared && !this.#isOverflowing) this.#found.add(href);
    return !this.#isOverflowing;
  }

  async download(
    request: SitemapRequest,
    queue: DownloadContext<SitemapRequest, SitemapChunk>,
  ): Promise<Readonly<SitemapRecord>> {
    const { downloader, site, output } = this.#context;
    const expectedDocumentCount = Math.min(
      output.remainingCount / LINKS_PER_LARGE_DOCUMENT,
      this.#found.size - this.#finished.size,
    );
    this.#started.add(request.href);
    let bytes = 0;
    const record = await downloadSitemap(downloader, site.scope, request, {
      prefetchUntil: queue.whenHead,
      expectedDocumentCount: downloader.network.budget.allowsThread ? expectedDocumentCount : 0,
      isDropped: queue.isDropped,
      onChild: (child) => {
        if (this.admit(child)) queue.addChild(child);
      },
      onInvalidChild: (loc) => this.#invalidChildren.add(loc),
      onPages: (chunk) => {
        const { pages, textLength } = chunk;
        this.#found.add(request.href);
        this.#bytes += chunk.record.bytes - bytes;
        bytes = chunk.record.bytes;
        queue.push(chunk, pages.length && textLength + pages.length * ENTRY_OVERHEAD_BYTES);
        return queue.waitForCapacity();
      },
    });
    if (record.format && !queue.isDropped()) this.#finished.add(request.href);
    return record;
  }

  /** The issues for the sitemaps that could not be queued. */
  *getIssues(): Generator<Issue, void> {
    const { count, examples } = this.#invalidChildren;
    if (count > 0) {
      const message = `Dropped ${formatCount(count, 'index entry', 'index entries')} without a valid URL, such as "${examples[0]}".`;
      yield { code: 'entries_invalid', message, count, makesIncomplete: true };
    }
    if (this.#isOverflowing) {
      const message =
        'The site names more sitemaps than a map can queue, so the rest are not listed.';
      yield { code: 'too_many_sitemaps', message, truncates: 'sitemaps' };
    }
  }
}
