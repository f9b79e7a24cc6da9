import { parseInstant, type Link, type ResolvedMapOptions } from '@mapmill/contracts';
import {
  classifyLink,
  classifyQuery,
  getPageKey,
  isLanguageQuery,
  stripTrackingParameters,
  type Scope,
} from '@mapmill/urls';
import type { Entry } from '../model/entry.ts';
import { FollowedEntry, type EntryBatch } from '../model/entry-batch.ts';
import { isOlderThan } from '../model/lastmod.ts';
import type { PathFilter } from '../model/path-filters.ts';
import { isMojibake } from '../model/site-text.ts';
import { OTHER_VARIANT, Seen, type SeenSet } from '../state/seen-set.ts';
import { addLabels, toLink } from './entry-link.ts';
import { EntryUrlParser, type EntryUrl } from './entry-urls.ts';
import { createFilterCounters, getFilterIssues, type FilterCounters } from './filter-issues.ts';
import { QueryMerger } from './query-merger.ts';
import type { SitemapEvidence } from './sitemap-evidence.ts';
import type { Summary } from './summary.ts';

type Hint = Pick<Entry, 'loc' | 'title' | 'lang'>;

export interface FilterRules {
  options: ResolvedMapOptions;
  scope: Scope;
  seen: SeenSet;
  /** Set under `checkPages`. */
  evidence: SitemapEvidence | undefined;
  canListPath: PathFilter | undefined;
  /** Applies robots.txt, under `respectRobotsTxt`. */
  isAllowed: ((url: string) => boolean) | undefined;
  /** The titles and languages that the seed page gives to other pages. */
  hints: Hint[];
  /** Called for a link that is listed without the query with which it was published. */
  onQueryRemoved: ((url: string, publishedUrl: string) => void) | undefined;
}

/** Takes entries in document order, and decides which of them are listed. */
export class LinkFilter {
  readonly #rules: FilterRules;
  readonly #parser: EntryUrlParser;
  readonly #queries: QueryMerger<Link>;
  readonly #sinceMs: number | undefined;
  readonly #hints = new Map<string, Hint>();
  readonly #counters = createFilterCounters();
  /** Counts the entries that a retry replays. It is never read. */
  #replayCounters: FilterCounters | undefined;

  constructor(rules: FilterRules) {
    const { scope, options, hints, seen } = rules;
    this.#rules = rules;
    this.#parser = new EntryUrlParser(scope);
    this.#queries = new QueryMerger(options.ignoreQueryParameters);
    this.#sinceMs = options.modifiedSince ? parseInstant(options.modifiedSince) : undefined;
    const hintParser = new EntryUrlParser(scope);
    for (const { loc, title, lang } of hints) {
      const url = hintParser.parse(loc, scope.site);
      if (typeof url === 'string') continue;
      const href = url.origin + url.path + stripTrackingParameters(url.search) + url.route;
      const hint = this.#hints.getOrInsert(getPageKey(href), { loc, title, lang });
      hint.title ??= title;
      hint.lang ??= lang;
      seen.add(href, Seen.HINTED);
    }
  }

  /** Appends to `links` whatever `entry` adds to the list. */
  filter(entry: Entry, batch: EntryBatch, links: Link[]): void {
    const { source } = batch;
    const counters = batch.isReplay
      ? (this.#replayCounters ??= createFilterCounters())
      : this.#counters;
    const parsed = this.#parseUrl(entry, batch, counters);
    if (!parsed) return;

    const { origin, path, search, route, published } = parsed;
    const { canListPath, isAllowed, seen, evidence, onQueryRemoved } = this.#rules;
    const isSitemapEntry = source === 'sitemap' && !batch.areAlternates;
    const flags = source === 'sitemap' || source === 'inventory' ? Seen.DECLARED : 0;
    const isPage = isSitemapEntry || source === 'inventory';
    if (!isPage && classifyLink({ pathname: path, search }) !== 'page') return;
    if (canListPath?.(path) === false) {
      seen.add(published, flags);
      return counters.filtered.add(published);
    }
    if (source !== 'page' && path.includes('%') && isMojibake(entry.loc)) {
      counters.garbled.add(entry.loc);
    }
    if (isAllowed?.(published) === false) return this.#disallow(published, flags, batch, counters);

    const list = (link: Link): number => this.#list(link, flags, links, counters);
    const query = search && this.#selectQuery(parsed, entry, source, list);
    // Concatenated anew, so that the link does not keep the document's text alive.
    const url = origin + path + query + route;
    const isShortened = url.length !== published.length;
    if (isShortened && isAllowed?.(url) === false)
      return this.#disallow(url, flags, batch, counters);
    if (isSitemapEntry && batch.document) evidence?.addListed(url, batch.document);
    evidence?.addRobotsRule(url, isSitemapEntry, true);
    const previous = list(toLink(url, source, entry));
    if (batch.areAlternates && !(previous & Seen.LISTED)) evidence?.addAlternate(url);
    if (previous & Seen.LISTED) {
      if (isShortened || previous & OTHER_VARIANT) counters.variant.add(entry.loc);
    } else if (search && !query) {
      onQueryRemoved?.(url, origin + path + stripTrackingParameters(search) + route);
    }
  }

  /** Call it after the last entry. */
  report(summary: Summary): void {
    const counters = { ...this.#counters, queryRemoved: this.#queries.finish() };
    const subdomains = [...this.#parser.subdomains.difference(summary.searchedSubdomains)];
    summary.addIssues(getFilterIssues(counters, subdomains, this.#rules.options));
    if (counters.disallowed.count > 0) summary.addDropReason('robots_disallowed');
    if (counters.filtered.count + counters.offSite.count > 0) summary.addDropReason('filtered_out');
  }

  #selectQuery(
    url: EntryUrl,
    entry: Entry,
    source: Link['source'],
    list: (link: Link) => void,
  ): string {
    const { language, ignoreQueryParameters, followLinks, checkPages } = this.#rules.options;
    // An inventory lists each page once, and a crawl has compared the page with its bare path.
    if (source === 'inventory' && ignoreQueryParameters !== true) return url.search;
    if (entry instanceof FollowedEntry && entry.keepsQuery) return url.search;
    if (this.#hints.size > 0) entry.lang ??= this.#hints.get(getPageKey(url.published))?.lang;
    const isTranslation = entry.lang !== undefined && isLanguageQuery(url.search);
    // If they were merged, `/about?lang=de` and `/about` would be kept or dropped together.
    if (isTranslation && language && ignoreQueryParameters === 'auto') {
      return stripTrackingParameters(url.search);
    }
    // These entries are fetched as they are published, and their bare path may not exist.
    if (followLinks === 'always' && ignoreQueryParameters === 'auto' && source !== 'page') {
      const search = stripTrackingParameters(url.search);
      const role = search && classifyQuery(url.path, search);
      // Under `checkPages`, a view whose bare path is dead is replaced after its check.
      const isMergeable = checkPages || this.#rules.seen.has(url.origin + url.path, Seen.LISTED);
      if (role === 'unknown' || (role === 'view' && !isMergeable)) return search;
    }
    const query = this.#queries.selectQuery(
      url,
      () => toLink('', source, entry),
      (href, link) => list(Object.assign(link, { url: href })),
    );
    if (isTranslation && !query) entry.lang = undefined;
    return query;
  }

  #parseUrl(entry: Entry, batch: EntryBatch, counters: FilterCounters): EntryUrl | undefined {
    const url = this.#parser.parse(entry.loc, batch.base);
    if (typeof url !== 'string') return url;
    for (const loc of entry.fallbacks ?? []) {
      const fallback = this.#parser.parse(loc, batch.base);
      if (typeof fallback !== 'string') return fallback;
    }
    if (batch.source === 'page' || batch.source === 'inventory' || batch.areAlternates) {
      return undefined;
    }
    if (url === 'off_site') counters.offSite.add(entry.loc);
    else counters[entry.loc.includes('\uFFFD') ? 'misencoded' : 'invalid'].add(entry.loc);
    return undefined;
  }

  #disallow(url: string, flags: number, batch: EntryBatch, counters: FilterCounters): void {
    this.#rules.seen.add(url, flags);
    counters.disallowed.add(url);
    const isSitemapEntry = batch.source === 'sitemap' && !batch.areAlternates;
    this.#rules.evidence?.addRobotsRule(url, isSitemapEntry, false);
  }

  /** Returns the flags that the page had before. */
  #list(link: Link, flags: number, links: Link[], counters: FilterCounters): number {
    const { seen } = this.#rules;
    if (this.#isTooOld(link)) {
      seen.add(link.url, flags | Seen.TOO_OLD);
      counters.filtered.add(link.url);
      return 0;
    }
    const previous = seen.add(link.url, flags | Seen.LISTED);
    if (previous & Seen.LISTED) return previous;
    if (previous & Seen.HINTED) addLabels(link, this.#hints.get(getPageKey(link.url))!);
    if (this.#sinceMs !== undefined && !link.lastmod) counters.undated.add(link.url);
    links.push(link);
    return previous;
  }

  #isTooOld({ url, lastmod }: Link): boolean {
    if (this.#sinceMs === undefined) return false;
    return lastmod ? isOlderThan(lastmod, this.#sinceMs) : this.#rules.seen.has(url, Seen.TOO_OLD);
  }
}
