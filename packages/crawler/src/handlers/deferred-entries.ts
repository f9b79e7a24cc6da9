import { Entry } from '../model/entry.ts';
import { splitIntoBatches, type EntryBatch } from '../model/entry-batch.ts';
import { PackedQueue } from '../state/packed-queue.ts';
import { Seen } from '../state/seen-set.ts';
import type { SitemapDetail } from '@mapmill/contracts';
import type { CrawlContext } from './crawl-context.ts';

const MAX_FEED_ENTRIES = 10_000;

/**
 * Buffers feed items and hreflang alternates until the sitemaps have been read, so that a page that
 * also has a sitemap entry of its own is listed with that entry's fields.
 */
export class DeferredEntries {
  readonly #context: CrawlContext;
  readonly #alternates = new PackedQueue<[loc: string, lang: string | undefined]>();
  readonly #feedBatches: EntryBatch[] = [];
  readonly #feedDetails: SitemapDetail[] = [];
  #feedEntryCount = 0;

  constructor(context: CrawlContext) {
    this.#context = context;
  }

  addAlternates(entries: Entry[], base: URL): void {
    const { seen, site } = this.#context;
    for (const { alternates } of entries) {
      for (const { loc, lang } of alternates ?? []) {
        const href = loc.startsWith(site.scope.site.origin)
          ? loc
          : site.scope.parseEntry(loc, base)?.href;
        if (!href || seen.add(href, Seen.ALTERNATE) & (Seen.ALTERNATE | Seen.DECLARED)) continue;
        this.#alternates.push([href, lang]);
      }
    }
  }

  *takeAlternates(): Generator<EntryBatch, void> {
    const { seen, site } = this.#context;
    const entries = this.#alternates
      .drain()
      .filter(([loc]) => !seen.has(loc, Seen.DECLARED))
      .map(([loc, lang]) => Object.assign(new Entry(loc), { lang }));
    yield* splitIntoBatches(entries, { source: 'sitemap', base: site.seed, areAlternates: true });
  }

  /** Yields the buffered feed items once there are too many to keep. */
  *addFeedItems(batch: EntryBatch): Generator<EntryBatch, void> {
    const { job, site, output } = this.#context;
    this.#feedBatches.push(batch);
    this.#feedEntryCount += batch.entries.length;
    const isRequestedFeed = job.onlySitemap !== undefined || site.page.timely?.isSitemap;
    const maxCount = Math.min(MAX_FEED_ENTRIES, output.remainingCount);
    if (isRequestedFeed || this.#feedEntryCount >= maxCount) yield* this.takeFeedItems();
  }

  /** A feed's row in `sitemap_details` has the same position as its items. */
  addFeedDetail(detail: SitemapDetail): void {
    if (this.#feedBatches.length > 0) this.#feedDetails.push(detail);
    else this.#context.summary.addSitemap(detail);
  }

  *takeFeedItems(): Generator<EntryBatch, void> {
    for (const detail of this.#feedDetails.splice(0)) this.#context.summary.addSitemap(detail);
    yield* this.#feedBatches.splice(0);
  }
}
