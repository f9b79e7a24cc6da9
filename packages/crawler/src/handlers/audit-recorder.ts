import { isPlainUrl } from '@mapmill/urls';
import type { SeedPage } from '../discovery/seed-page.ts';
import type { EntryBatch } from '../model/entry-batch.ts';
import type { Translation } from '../model/hreflang.ts';
import type { Outlink } from '../model/outlinks.ts';
import type { PageRecord } from '../model/page-record.ts';
import { buildAuditEvidence } from '../output/audit-evidence.ts';
import type { SitemapEvidence } from '../output/sitemap-evidence.ts';
import { HreflangIndex } from '../state/hreflang-index.ts';
import { LinkGraph } from '../state/link-graph.ts';
import type { PageStore } from '../state/page-store.ts';
import type { CrawlContext } from './crawl-context.ts';
import type { FetchRules } from './fetch-rules.ts';

/** Records the links and hreflang annotations of an audit, and adds its evidence to the summary. */
export class AuditRecorder {
  readonly #context: CrawlContext;
  readonly #pages: PageStore;
  readonly #rules: FetchRules;
  readonly #sitemaps: SitemapEvidence;
  readonly #graph: LinkGraph;
  readonly #hreflang = new HreflangIndex();
  readonly #entryUrls: string[] = [];
  #areSitemapsFinished = false;

  constructor(
    context: CrawlContext,
    pages: PageStore,
    rules: FetchRules,
    sitemaps: SitemapEvidence,
  ) {
    this.#context = context;
    this.#pages = pages;
    this.#rules = rules;
    this.#sitemaps = sitemaps;
    this.#graph = new LinkGraph(context.site.scope, 4 * context.job.options.maxPages + 100_000);
  }

  /** Records a page that a sitemap, inventory or feed lists. */
  addRoot(url: string, isSitemapEntry: boolean): void {
    this.#graph.addTarget(url);
    if (isSitemapEntry) this.#entryUrls.push(url);
  }

  /** Records the hreflang annotations of sitemap entries. The parser has checked their codes. */
  addAlternates({ entries, base }: EntryBatch): void {
    for (const entry of entries) {
      const sourceUrl = entry.alternates && this.#toRequestUrl(entry.loc, base);
      if (!sourceUrl) continue;
      // With the entry itself, all translations of a page have equal lists, which are stored once.
      const translations = [entry, ...(entry.alternates ?? [])].map(({ loc, lang }) => ({
        url: loc,
        hreflang: lang ?? 'x-default',
      }));
      this.#hreflang.add(sourceUrl, this.#resolveTranslations(translations, base), false);
    }
  }

  /** Call it between the last sitemap and the first page. */
  endSitemaps(): void {
    this.#areSitemapsFinished = !this.#context.downloader.signal.aborted;
  }

  addPage({ url, translations = [] }: PageRecord, outlinks: readonly Outlink[]): void {
    this.#graph.addPage(url, outlinks);
    this.#hreflang.add(url, this.#resolveTranslations(translations, this.#context.site.seed), true);
  }

  finish({ landing, url, content }: SeedPage): void {
    // A seed in a directory does not have to link back to the home page.
    const seedUrls = content
      ? [(landing.redirects[0]?.from ?? landing.url).href, url.href, `${url.origin}/`]
      : [];
    const pages = this.#pages;
    this.#context.summary.addEvidence({
      ...buildAuditEvidence({
        graph: this.#graph,
        pages,
        sitemaps: this.#sitemaps,
        entryUrls: this.#entryUrls,
        seedUrls,
      }),
      hreflang_errors: this.#hreflang.findErrors((target) => pages.getChain(target)),
      hreflang_complete: this.#hreflang.isComplete,
      sitemaps_finished: this.#areSitemapsFinished,
    });
  }

  #resolveTranslations(translations: readonly Translation[], base: URL): Translation[] {
    return translations.flatMap(({ url: href, hreflang }) => {
      const url = this.#toRequestUrl(href, base);
      return url ? { url, hreflang } : [];
    });
  }

  #toRequestUrl(href: string, base: URL): string | undefined {
    const { scope } = this.#context.site;
    if (isPlainUrl(href, scope.site.origin)) return href;
    const url = scope.parseEntry(href, base);
    return url && this.#rules.toRequestUrl(url);
  }
}
