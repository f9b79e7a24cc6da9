import { canChangeState, classifyLink, getPageKey, isRoute } from '@mapmill/urls';
import type { Issue } from '../model/issue.ts';
import type { Outlink } from '../model/outlinks.ts';
import { normalizeUrl, type QueuedLink } from '../model/queued-link.ts';
import { detach } from '../model/site-text.ts';
import { Frontier } from '../state/frontier.ts';
import { OTHER_VARIANT, Seen } from '../state/seen-set.ts';
import type { CrawlContext } from './crawl-context.ts';
import type { FetchRules } from './fetch-rules.ts';
import type { PageIssueCounter } from './page-issue-counter.ts';

/** How many links may be queued beyond those that will be fetched, if there is no `limit`. */
const MAX_UNFETCHED_LINKS = 1_000_000;
/** Remembering rejected links only saves time, and those that repeat are found early. */
const MAX_IGNORED_LINKS = 150_000;
const MAX_FALLBACK_VARIANTS = 20_000;

export type LinkContext = Pick<QueuedLink, 'depth' | 'foundOn' | 'isImplied' | 'redundantGroup'>;

/** Adds each page to the frontier once. */
export class LinkScheduler {
  readonly frontier: Frontier;
  readonly #context: CrawlContext;
  readonly #rules: FetchRules;
  readonly #issues: PageIssueCounter;
  /** Some servers serve only one of `/a` and `/a/`, so a second variant is kept for each page key. */
  readonly #fallbackVariants = new Map<string, QueuedLink>();
  #ignoredCount = 0;
  #isTooDeep = false;
  #isOverflowing = false;

  constructor(context: CrawlContext, rules: FetchRules, issues: PageIssueCounter) {
    const { maxPages, limit = MAX_UNFETCHED_LINKS } = context.job.options;
    this.#context = context;
    this.#rules = rules;
    this.#issues = issues;
    this.frontier = new Frontier(maxPages, 2 * (maxPages + limit));
  }

  /** Queues a page that a sitemap, inventory or feed lists. Returns its request URL if it is new. */
  addRoot(url: URL, isDeclared: boolean): string | undefined {
    if (!this.#rules.canFetch(url, isDeclared)) return undefined;
    if (this.#context.seen.add(normalizeUrl(url), Seen.QUEUED) & Seen.QUEUED) return undefined;
    const requestUrl = this.#rules.toRequestUrl(url);
    this.#enqueue({ url: requestUrl, isFetched: true, depth: 0 });
    return requestUrl;
  }

  /** A fast test that rejects the links, such as a menu's, that `addLink` has already handled. */
  isUnseen({ url, nofollow }: Outlink): boolean {
    const flags = this.#context.seen.get(stripAnchor(url));
    const handledFlags = Seen.QUEUED | Seen.IGNORED | (nofollow ? Seen.NOFOLLOW : 0);
    return (flags & OTHER_VARIANT) !== 0 || (flags & handledFlags) === 0;
  }

  /** Returns the link if it is to be fetched and is a new page, or another variant of a known one. */
  addLink(
    outlink: Outlink,
    linkContext: LinkContext,
  ): { link: QueuedLink; isNew: boolean } | undefined {
    const { job, site, seen } = this.#context;
    const { maxDepth = Infinity } = job.options;
    const url = site.scope.resolveAlias(new URL(outlink.url));
    if (!site.scope.contains(url) || classifyLink(url) !== 'page') {
      if (this.#ignoredCount++ < MAX_IGNORED_LINKS)
        seen.add(stripAnchor(outlink.url), Seen.IGNORED);
      return undefined;
    }
    const normalized = normalizeUrl(url);
    const flags = seen.get(normalized);
    const isQueued = (flags & Seen.QUEUED) !== 0;
    const { nofollow, lang, text } = outlink;
    if (isQueued && (flags & OTHER_VARIANT) === 0) return undefined;
    if (nofollow && flags & (Seen.QUEUED | Seen.NOFOLLOW)) return undefined;

    const isFetched = !nofollow && this.#rules.canFetch(url);
    const title = text ? detach(text) : undefined;
    const link = { url: this.#rules.toRequestUrl(url), isFetched, title, lang, ...linkContext };
    if (link.depth > maxDepth) {
      this.#isTooDeep ||= isFetched && !isQueued;
      return undefined;
    }
    if (isQueued) {
      if (isFetched && !link.isImplied) this.#addVariant(link, flags);
      return isFetched ? { link, isNew: false } : undefined;
    }
    if (link.isImplied && !isFetched) return undefined;
    if (!isFetched && !nofollow && canChangeState(url)) this.#issues.add('unsafe', normalized);
    if (!this.#enqueue(link)) return undefined;
    // A link that is nofollow here may be followed from another page.
    seen.add(normalized, nofollow ? Seen.NOFOLLOW : Seen.QUEUED);
    return isFetched ? { link, isNew: true } : undefined;
  }

  /** Records that `url` is dead. Returns whether another variant of it was queued instead. */
  retryVariant(url: string): boolean {
    if (this.#context.seen.add(url, Seen.DEAD) & Seen.RETRIED) return false;
    const variant = this.#fallbackVariants.get(getPageKey(url));
    return variant !== undefined && this.#enqueueVariant(variant);
  }

  /** Whether the frontier has no capacity, in which case links are being lost. */
  checkOverflow(): boolean {
    const { isFull } = this.frontier;
    this.#isOverflowing ||= isFull;
    return isFull;
  }

  *getIssues(): Generator<Issue, void> {
    if (this.#isOverflowing) {
      const message = 'The pages have more links than a map can queue, so some were not followed.';
      yield { code: 'too_many_pages', message, truncates: 'pages' };
    }
    if (!this.#isTooDeep) return;
    const message = `Links deeper than ${this.#context.job.options.maxDepth} were not followed. Raise maxDepth to get the rest.`;
    yield { code: 'too_deep', message, truncates: 'depth' };
  }

  #addVariant(link: QueuedLink, flags: number): void {
    if (flags & Seen.RETRIED) return;
    if (flags & Seen.DEAD) this.#enqueueVariant(link);
    else if (this.#fallbackVariants.size < MAX_FALLBACK_VARIANTS) {
      this.#fallbackVariants.getOrInsert(getPageKey(link.url), link);
    }
  }

  #enqueueVariant(link: QueuedLink): boolean {
    this.#context.seen.add(link.url, Seen.RETRIED);
    return this.#enqueue(link);
  }

  #enqueue(link: QueuedLink): boolean {
    const isQueued = this.frontier.enqueue(link);
    this.#isOverflowing ||= !isQueued;
    return isQueued;
  }
}

/** Removes a fragment, unless it is a route. */
function stripAnchor(url: string): string {
  const start = url.indexOf('#');
  return start === -1 || isRoute(url.slice(start)) ? url : url.slice(0, start);
}
