import { shouldYield, yieldToEventLoop } from '@mapmill/concurrency';
import type { Evidence } from '@mapmill/contracts';
import { getPageKey } from '@mapmill/urls';
import type { SeedPage } from '../discovery/seed-page.ts';
import type { EntryBatch } from '../model/entry-batch.ts';
import {
  getPackedSize,
  packOutlinks,
  unpackOutlinks,
  type Outlink,
  type PackedOutlinks,
} from '../model/outlinks.ts';
import { isDeadChain, type PageRecord, type PageResult } from '../model/page-record.ts';
import { getRecordUrl, normalizeUrl, type QueuedLink } from '../model/queued-link.ts';
import { toBrokenLink } from '../output/audit-evidence.ts';
import { PackedQueue } from '../state/packed-queue.ts';
import type { PageStore } from '../state/page-store.ts';
import { Seen } from '../state/seen-set.ts';
import { AuditRecorder } from './audit-recorder.ts';
import type { CrawlContext } from './crawl-context.ts';
import type { FetchRules } from './fetch-rules.ts';
import { LinkScheduler, type LinkContext } from './link-scheduler.ts';
import { PageIssueCounter } from './page-issue-counter.ts';
import { PageLister } from './page-lister.ts';
import { getSeedIssues } from './seed-issues.ts';
import { groupOutlinks, isFilteredView, isNestedVariation, TrapGuard } from './trap-guard.ts';

const LINKS_PER_STEP = 500;
/** Beyond this size of `#unexpanded`, an audit checks link targets only in breadth-first order. */
const MAX_UNEXPANDED_BYTES = 8 * 1024 * 1024;

/** `followLinks`: visits pages breadth first, from the seed page and from the declared pages. */
export class LinkFollower {
  readonly #context: CrawlContext;
  readonly #pages: PageStore;
  readonly #issues = new PageIssueCounter();
  readonly #scheduler: LinkScheduler;
  readonly #lister: PageLister;
  readonly #trapGuard = new TrapGuard();
  /** Set in an audit. */
  readonly #audit: AuditRecorder | undefined;
  /** In an audit, the link targets to check ahead of their position in the frontier. */
  readonly #targetsToCheck = new PackedQueue<string>();
  /** The unseen links of the pages that have been fetched and not yet visited. */
  readonly #unexpanded = new Map<string, PackedOutlinks>();
  readonly #brokenLinks: Evidence['broken_links'] = [];
  readonly #postponed: QueuedLink[] = [];
  #unexpandedBytes = 0;

  constructor(context: CrawlContext, pages: PageStore, rules: FetchRules) {
    const { sitemapEvidence } = context;
    this.#context = context;
    this.#pages = pages;
    this.#scheduler = new LinkScheduler(context, rules, this.#issues);
    this.#lister = new PageLister(context, pages, this.#issues);
    this.#audit = sitemapEvidence && new AuditRecorder(context, pages, rules, sitemapEvidence);
  }

  /** How many links have been found and not requested. */
  get queuedCount(): number {
    return this.#scheduler.frontier.requestCount + this.#postponed.length;
  }

  get hasPendingLinks(): boolean {
    return this.#scheduler.frontier.hasPendingLinks;
  }

  /** Queues declared pages. Their links have depth 1, like those of the seed page. */
  addRoots(batch: EntryBatch): void {
    const { entries, base, source, areAlternates } = batch;
    const { job, site } = this.#context;
    const isDeclared = source !== 'feed' && !areAlternates;
    this.#audit?.addAlternates(batch);
    for (const { loc } of entries) {
      // One more than can be fetched is enough to show that `maxPages` truncates the map.
      if (this.#scheduler.frontier.size > job.options.maxPages) return;
      const url = site.scope.parseEntry(loc, base);
      const requestUrl = url && this.#scheduler.addRoot(url, isDeclared);
      if (requestUrl) this.#audit?.addRoot(requestUrl, source === 'sitemap' && isDeclared);
    }
  }

  /** The seed page's own issues are reported by `discoverPages`, and are not counted here. */
  async addSeed({ url, content }: SeedPage, records: PageRecord[]): Promise<EntryBatch> {
    this.#audit?.endSitemaps();
    for (const record of records) {
      this.#context.seen.add(normalizeUrl(new URL(record.url)), Seen.QUEUED | Seen.VISITED);
      this.#storeOutlinks(record);
    }
    const page = content && this.#pages.get(getRecordUrl(url));
    if (page) {
      this.#context.summary.addCoverage('links');
      this.#lister.addSeed(page);
      await this.#addLinks(this.#takeOutlinks(page.url), { depth: 1, foundOn: page.url }, false);
    }
    return this.#takeBatch();
  }

  /** Call it once for each page that is fetched, in queue order. */
  addRecord(record: PageRecord, result: PageResult): void {
    this.#issues.addRecord(record);
    if (result.isSoft404) this.#issues.add('soft404', result.url);
    else this.#storeOutlinks(record);
    if (record.outcome === 'page') this.#context.summary.addCoverage('links');
  }

  /** The next page to request. It has no `link` if it is only checked for now. */
  dequeue(): { url: string; link?: QueuedLink } | undefined {
    for (const url of this.#targetsToCheck.drain()) {
      if (!this.#pages.has(url)) return { url };
    }
    const link = this.#scheduler.frontier.dequeue();
    return link && { url: link.url, link };
  }

  /** Takes back a dequeued link that `maxPages` does not allow to be fetched. */
  postpone(link: QueuedLink | undefined): void {
    if (link) this.#postponed.push(link);
  }

  /** Lists the page that `link` led to, and queues that page's links. */
  async visit(link: QueuedLink, chain: PageResult[]): Promise<EntryBatch> {
    const page = chain.at(-1);
    const isDead = isDeadChain(chain);
    const isRetried = isDead && this.#scheduler.retryVariant(link.url);
    const brokenLink = link.foundOn && !link.isImplied && toBrokenLink(chain, link.foundOn);
    if (brokenLink) this.#brokenLinks.push(brokenLink);
    if (page && !isDead) await this.#visitPage(link, chain, page);
    else if (!isRetried) this.#lister.add({ link, chain }, false);
    if (page) for (const url of [link.url, page.url]) this.#lister.resume(url);
    this.#scheduler.frontier.complete(link);
    return this.#takeBatch();
  }

  /** Lists the links that were found, and that a limit or the deadline kept from being visited. */
  async *listRemaining(): AsyncGenerator<EntryBatch, void> {
    const { job, downloader, summary, output, cutoff } = this.#context;
    const { frontier } = this.#scheduler;
    if (downloader.signal.aborted && frontier.size + this.#targetsToCheck.size > 0)
      summary.markInterrupted();
    this.#lister.resume();
    yield this.#takeBatch(true);
    let listedCount = 0;
    for (const links of [this.#postponed, frontier.drain()]) {
      for (const link of links) {
        this.#lister.add({ link, chain: this.#pages.getChain(link.url) }, true);
        if (++listedCount % LINKS_PER_STEP > 0) continue;
        yield this.#takeBatch();
        if (output.remainingCount === 0 || cutoff.aborted) return;
        while (shouldYield(job.group)) await yieldToEventLoop(job.group);
      }
    }
    yield this.#takeBatch();
  }

  finish(seed: SeedPage): void {
    const { site, summary } = this.#context;
    summary.addIssues(getSeedIssues(seed, site.scope));
    summary.addIssues(this.#issues.getIssues());
    summary.addIssues(this.#scheduler.getIssues());
    if (this.#audit) this.#audit.finish(seed);
    else summary.addEvidence({ broken_links: this.#brokenLinks });
  }

  async #visitPage(link: QueuedLink, chain: PageResult[], page: PageResult): Promise<void> {
    const { seen, cutoff } = this.#context;
    const flags = page.redirectUrl
      ? 0
      : seen.add(normalizeUrl(new URL(page.url)), Seen.QUEUED | Seen.VISITED);
    const isNewPage = (flags & Seen.VISITED) === 0;
    const preferredUrl = isNewPage ? this.#queuePreferredUrl(link, page) : undefined;
    const isDeferred = preferredUrl !== undefined && (link.depth > 0 || chain.length > 1);
    if (isDeferred) this.#lister.defer({ link, chain }, preferredUrl);
    const isDuplicate = !isDeferred && this.#lister.add({ link, chain }, isNewPage);

    for (const { url } of chain) {
      const outlinks = this.#takeOutlinks(url);
      const linkContext = { depth: link.depth + 1, foundOn: url };
      if (cutoff.aborted) this.#context.summary.markInterrupted();
      else if (
        url === page.url &&
        (isDuplicate || isFilteredView(url, Boolean(this.#lister.getBareUrl(url))))
      )
        await this.#expandVariation(link, page, outlinks, isDuplicate);
      else await this.#expandNewContent(link, outlinks, linkContext);
    }
    this.#lister.awaitAncestors(page);
  }

  async #expandNewContent(
    link: QueuedLink,
    outlinks: Outlink[],
    linkContext: LinkContext,
  ): Promise<void> {
    await this.#addLinks(outlinks, linkContext);
    for (const resumed of this.#trapGuard.addNewContent(link))
      await this.#addLinks(resumed.outlinks, resumed.linkContext);
  }

  /** Queues the links of a duplicate or a filtered view, which may be part of a trap. */
  async #expandVariation(
    link: QueuedLink,
    { url, contentHash = '' }: PageResult,
    outlinks: Outlink[],
    isDuplicate: boolean,
  ): Promise<void> {
    const { sequence = [], similar = [], other = [] } = groupOutlinks(outlinks, url, isDuplicate);
    const linkContext = { depth: link.depth + 1, foundOn: url };
    const newCount = await this.#addLinks(other, linkContext);
    if (!isDuplicate && newCount > 0)
      return this.#expandNewContent(link, [...sequence, ...similar], linkContext);
    const redundantGroup = isDuplicate ? contentHash : url.slice(0, url.indexOf('?'));
    if (!isDuplicate) {
      // The items of a list's first pages may be known from a sitemap, and those of the next not.
      await this.#addLinks(isNestedVariation(link) ? [] : sequence, linkContext);
      // Its content is new to a group of duplicates that led to it.
      if (link.redundantGroup !== redundantGroup)
        await this.#expandNewContent(link, [], linkContext);
    }
    const groupContext = { ...linkContext, redundantGroup };
    const guarded = isDuplicate ? { sequence, similar } : { similar };
    await this.#addLinks(this.#trapGuard.selectLinks(link, guarded, groupContext), groupContext);
  }

  /** Queues a page's canonical and its bare path. Returns the first that has yet to be visited. */
  #queuePreferredUrl(
    { depth, foundOn, title = '' }: QueuedLink,
    page: PageResult,
  ): string | undefined {
    const { seen } = this.#context;
    const canonical = page.metadata?.canonical;
    const bareUrl = depth > 0 && !page.redirectUrl ? this.#lister.getBareUrl(page.url) : undefined;
    const outlink = { text: title, nofollow: false, lang: undefined };
    // Both have the depth of the page, since they are the same page if anything.
    const linkContext = { depth: Math.max(1, depth), foundOn: page.url };
    if (canonical) this.#scheduler.addLink({ ...outlink, url: canonical }, linkContext);
    if (bareUrl)
      this.#scheduler.addLink({ ...outlink, url: bareUrl }, { depth, foundOn, isImplied: true });
    return [canonical, bareUrl].find((url) => {
      if (!url || getPageKey(url) === getPageKey(page.url)) return false;
      if (this.#lister.isDeferred(url)) return true;
      const flags = seen.get(url) & (Seen.QUEUED | Seen.VISITED | Seen.DEAD);
      return flags === Seen.QUEUED && !this.#pages.get(url)?.redirectUrl;
    });
  }

  /** Returns how many of `outlinks` lead to new pages. An audit checks those early, by default. */
  async #addLinks(
    outlinks: Outlink[],
    linkContext: LinkContext,
    checksEarly = true,
  ): Promise<number> {
    const { group } = this.#context.job;
    let newCount = 0;
    for (const [index, outlink] of outlinks.entries()) {
      if (index % LINKS_PER_STEP === LINKS_PER_STEP - 1) {
        if (this.#scheduler.checkOverflow()) break;
        while (shouldYield(group)) await yieldToEventLoop(group);
      }
      const added = this.#scheduler.addLink(outlink, linkContext);
      if (added?.isNew) newCount += 1;
      if (!added || !this.#audit || this.#pages.has(added.link.url)) continue;
      const hasCapacity =
        this.#unexpandedBytes < MAX_UNEXPANDED_BYTES &&
        this.#targetsToCheck.size < this.#pages.remainingCount;
      // Another variant of a page is requested only here, and may be dead although the page is not.
      if (!added.isNew || (checksEarly && hasCapacity)) this.#targetsToCheck.push(added.link.url);
    }
    return newCount;
  }

  #storeOutlinks(record: PageRecord): void {
    const { url, outlinks: packed, isNofollow } = record;
    const outlinks = unpackOutlinks(packed);
    this.#audit?.addPage(record, outlinks);
    if (isNofollow) for (const outlink of outlinks) outlink.nofollow = true;
    const unseen = packOutlinks(outlinks.filter((outlink) => this.#scheduler.isUnseen(outlink)));
    if (!unseen) return;
    this.#unexpanded.set(url, unseen);
    this.#unexpandedBytes += getPackedSize(unseen);
  }

  #takeOutlinks(url: string): Outlink[] {
    const packed = this.#unexpanded.get(url);
    this.#unexpanded.delete(url);
    this.#unexpandedBytes -= getPackedSize(packed);
    return unpackOutlinks(packed);
  }

  #takeBatch(force = false): EntryBatch {
    return {
      source: 'page',
      entries: this.#lister.takeEntries(force),
      base: this.#context.site.seed,
    };
  }
}
