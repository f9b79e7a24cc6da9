import { classifyQuery, getPageKey } from '@mapmill/urls';
import { FollowedEntry } from '../model/entry-batch.ts';
import { isDeadChain, type PageResult } from '../model/page-record.ts';
import type { QueuedLink } from '../model/queued-link.ts';
import { DuplicateIndex, getAncestors } from '../state/duplicate-index.ts';
import type { PageStore } from '../state/page-store.ts';
import { Seen } from '../state/seen-set.ts';
import type { CrawlContext } from './crawl-context.ts';
import type { PageIssueCounter } from './page-issue-counter.ts';

const MAX_DEFERRED_VISITS = 100_000;
/** How many entries may wait for the visit of a page that the first of them may duplicate. */
const MAX_BUFFERED_ENTRIES = 200;

/** A link, and the results of the requests that it led to. */
interface Visit {
  link: QueuedLink;
  chain: readonly PageResult[];
}

function getVisitKey({ link, chain }: Visit): string {
  return getPageKey(chain.at(-1)?.url ?? link.url);
}

/** Decides under which URLs, if any, the pages that a crawl visits are listed. */
export class PageLister {
  readonly #context: CrawlContext;
  readonly #pages: PageStore;
  readonly #issues: PageIssueCounter;
  readonly #duplicates = new DuplicateIndex();
  /** Visits that wait for their canonical or their bare path, by the key of that page. */
  readonly #deferred = new Map<string, Visit[]>();
  /** For the page key of each deferred visit, its key in `#deferred`. */
  readonly #awaitedKeys = new Map<string, string>();
  readonly #entries: FollowedEntry[] = [];
  /** For a buffered entry: its page, and the queued pages whose URL it extends. */
  readonly #suspects = new Map<FollowedEntry, { page: PageResult; ancestors: string[] }>();
  /** The keys of the duplicates found while an entry was waiting. They cannot replace it. */
  readonly #omittedKeys = new Set<string>();
  #deferredCount = 0;

  constructor(context: CrawlContext, pages: PageStore, issues: PageIssueCounter) {
    this.#context = context;
    this.#pages = pages;
    this.#issues = issues;
  }

  /** The entries that have been decided since the last call, in order. With `force`, all of them. */
  takeEntries(force = false): FollowedEntry[] {
    const maxBuffered = force
      ? 0
      : Math.min(MAX_BUFFERED_ENTRIES, this.#context.output.remainingCount - 1);
    const count = this.#entries.findIndex(
      (entry, index) =>
        this.#entries.length - index <= maxBuffered &&
        this.#suspects.get(entry)?.ancestors.some(this.#awaitsVisit),
    );
    return this.#entries.splice(0, count === -1 ? Infinity : count).filter((entry) => {
      const suspect = this.#suspects.get(entry);
      this.#suspects.delete(entry);
      if (!suspect) return true;
      const ancestors = suspect.ancestors.filter((url) => !this.#omittedKeys.has(getPageKey(url)));
      if (this.#suspects.size === 0) this.#omittedKeys.clear();
      if (!this.#duplicates.hasContentOf(suspect.page, ancestors)) return true;
      this.#issues.add('duplicate', entry.loc);
      return false;
    });
  }

  /** Call it once the links of `page` are queued. Its entry waits for a queued page above it. */
  awaitAncestors(page: PageResult): void {
    const entry = this.#entries.at(-1);
    if (!page.contentHash || entry?.loc !== page.url) return;
    const ancestors = getAncestors(page.url).filter(this.#awaitsVisit);
    if (ancestors.length > 0) this.#suspects.set(entry, { page, ancestors });
  }

  /** `url` without its query, if `ignoreQueryParameters` may merge it into that page. */
  getBareUrl(url: string): string | undefined {
    const mode = this.#context.job.options.ignoreQueryParameters;
    if (mode === false || !url.includes('?')) return undefined;
    const { origin, pathname, search, hash } = new URL(url);
    const isMergeable =
      search !== '' && (mode === true || classifyQuery(pathname, search) !== 'names_page');
    return isMergeable ? origin + pathname + hash : undefined;
  }

  addSeed(page: PageResult): void {
    this.#duplicates.add(page, () => []);
    this.#entries.push(new FollowedEntry(page.url, { depth: 0, lang: page.metadata?.lang }));
  }

  /** Postpones the decision until the page at `url` has been visited. */
  defer(visit: Visit, url: string): void {
    if (++this.#deferredCount > MAX_DEFERRED_VISITS) return void this.add(visit, true);
    // The visits that wait for this page must be decided after it.
    const key = getVisitKey(visit);
    const dependents = this.#deferred.get(key) ?? [];
    this.#deferred.delete(key);
    const awaitedKey = this.#awaitedKeys.get(getPageKey(url)) ?? getPageKey(url);
    const visits = this.#deferred.getOrInsertComputed(awaitedKey, () => []);
    for (const each of [visit, ...dependents]) {
      visits.push(each);
      this.#awaitedKeys.set(getVisitKey(each), awaitedKey);
    }
  }

  /** Whether the page at `url` has been visited, and waits for another one. */
  isDeferred(url: string): boolean {
    return this.#awaitedKeys.has(getPageKey(url));
  }

  /** Decides the visits that were waiting for `url` or, without it, all deferred visits. */
  resume(url?: string): void {
    if (this.#deferred.size === 0) return;
    for (const key of url === undefined ? this.#deferred.keys() : [getPageKey(url)]) {
      const visits = this.#deferred.get(key) ?? [];
      this.#deferred.delete(key);
      this.#deferredCount -= visits.length;
      for (const visit of visits) {
        this.#awaitedKeys.delete(getVisitKey(visit));
        this.add(visit, true);
      }
    }
  }

  /**
   * Lists a link as the page that it leads to, and under `checkPages` also as it is written.
   * `isNewPage` is false if another link has led to that page. Returns whether it is a duplicate.
   */
  add({ link, chain }: Visit, isNewPage: boolean): boolean {
    const { checkPages } = this.#context.job.options;
    const last = chain.at(-1);
    const isListedAlready = link.depth === 0;
    if (last?.outcome === 'asset') return false;
    if (!last || isDeadChain(chain)) {
      if (!isListedAlready && (!last || checkPages)) this.#addAsWritten(link, last !== undefined);
      return false;
    }

    const isRedirected = chain.length > 1 || last.redirectUrl !== undefined;
    const url = last.redirectUrl ?? last.url;
    const isOtherPage = isRedirected && getPageKey(url) !== getPageKey(link.url);
    if (checkPages && isOtherPage && !isListedAlready) this.#addAsWritten(link, true);
    const isDuplicate =
      isNewPage &&
      this.#duplicates.add(last, () => [
        ...this.#getCanonicalUrls(last),
        ...this.#getIntendedUrls(link),
      ]);
    if (isDuplicate && this.#suspects.size > 0) this.#omittedKeys.add(getPageKey(url));
    if (isListedAlready && !isRedirected) return isDuplicate;
    if (isDuplicate) this.#issues.add('duplicate', url);
    else if (isNewPage) {
      const { title, depth, foundOn = link.url } = link;
      const lang = link.lang ?? last.metadata?.lang;
      const entry = new FollowedEntry(url, { title, lang, depth: Math.max(1, depth), foundOn });
      entry.keepsQuery = this.#isDistinctFromBarePath(url);
      this.#entries.push(entry);
    }
    return isDuplicate;
  }

  /** A URL that redirects stays `QUEUED`, and is never `VISITED`. */
  readonly #awaitsVisit = (url: string): boolean =>
    (this.#context.seen.get(url) & (Seen.QUEUED | Seen.VISITED | Seen.DEAD)) === Seen.QUEUED &&
    !(this.#pages.get(url) ?? this.#pages.get(`${url}/`))?.redirectUrl;

  #addAsWritten(link: QueuedLink, wasFetched: boolean): void {
    if (link.isImplied) return;
    const bareUrl = this.getBareUrl(link.url);
    const entry = new FollowedEntry(link.url, link);
    // Removing the query must not produce a URL that may not exist, or hide a dead or redirecting one.
    entry.keepsQuery =
      bareUrl !== undefined && (wasFetched || !this.#context.seen.has(bareUrl, Seen.LISTED));
    this.#entries.push(entry);
  }

  /** Whether a fetched page that is not a duplicate must be listed with its query. */
  #isDistinctFromBarePath(url: string): boolean {
    const bareUrl = this.getBareUrl(url);
    if (!bareUrl) return false;
    const { job, seen } = this.#context;
    const { pathname, search } = new URL(url);
    if (job.options.ignoreQueryParameters === 'auto' && classifyQuery(pathname, search) !== 'view')
      return true;
    const chain = this.#pages.getChain(bareUrl);
    const target = chain.at(-1);
    if (!target) return !seen.has(bareUrl, Seen.LISTED);
    return (
      isDeadChain(chain) || getPageKey(target.redirectUrl ?? target.url) !== getPageKey(bareUrl)
    );
  }

  #getCanonicalUrls({ metadata }: PageResult): string[] {
    const canonical = metadata?.canonical;
    return canonical ? [this.#pages.getChain(canonical).at(-1)?.url ?? canonical] : [];
  }

  /**
   * A page that links to a repetition of its own directory has relative links that are meant for a
   * parent directory. Returns `url` as it resolves in each of those.
   */
  #getIntendedUrls({ url, foundOn = url }: QueuedLink): string[] {
    const directory = new URL('.', foundOn).href;
    const repeatedUrl = foundOn.replace(/[^/]+\/(?=[^/]*$)/, '$&$&');
    if (!url.startsWith(directory) || !this.#context.seen.has(repeatedUrl, Seen.QUEUED)) return [];
    const relativePath = url.slice(directory.length);
    return getAncestors(directory).map((parent) => parent.replace(/\/?$/, '/') + relativePath);
  }
}
