import {
  getSelection,
  isComplete,
  isCrawl,
  RESULT_SCHEMA_VERSION,
  type Coverage,
  type EmptyReason,
  type Evidence,
  type MapProgress,
  type MapSummary,
  type SitemapDetail,
} from '@mapmill/contracts';
import type { Issue } from '../model/issue.ts';
import { usesPageLinks, type MapJob } from '../model/map-job.ts';
import { Diagnostics } from './diagnostics.ts';

const COVERAGE_BY_PRECEDENCE: Coverage[] = ['links', 'inventory', 'sitemap', 'feed', 'page'];
const DROP_REASONS = ['robots_disallowed', 'search_no_match', 'filtered_out'] as const;

/** Collects everything in a map's result except the links. */
export class Summary {
  /** The subdomains whose own sitemaps were searched for. */
  readonly searchedSubdomains = new Set<string>();
  /** The seed page is a shell that was not rendered, so a crawl would find no more links. */
  isSeedUnrendered = false;
  readonly #job: MapJob;
  readonly #diagnostics = new Diagnostics();
  readonly #sitemaps: SitemapDetail[] = [];
  readonly #dropReasons = new Set<EmptyReason>();
  readonly #coverages = new Set<Coverage>();
  readonly #evidence: Evidence = {
    broken_links: [],
    unlinked: [],
    disallowed: [],
    repeated: [],
    breaches: [],
  };
  readonly #progressSources: (() => Partial<MapProgress>)[] = [];
  #seedPage: { url: URL; status: number | null };
  #wasInterrupted = false;

  constructor(job: MapJob) {
    this.#job = job;
    this.#seedPage = { url: job.seed.url, status: null };
  }

  get progress(): MapProgress {
    const progress = { links: 0, sitemaps_found: 0, sitemaps_read: 0, bytes: 0 };
    for (const getCounts of this.#progressSources) Object.assign(progress, getCounts());
    return progress;
  }

  /** The distinct URLs of the sitemaps so far. */
  get sitemapUrls(): string[] {
    return [...new Set(this.#sitemaps.map(({ url }) => url))];
  }

  trackProgress(getCounts: () => Partial<MapProgress>): void {
    this.#progressSources.push(getCounts);
  }

  addIssue(issue: Issue | undefined): void {
    if (issue) this.#diagnostics.add(issue);
  }

  addIssues(issues: Iterable<Issue | undefined>): void {
    for (const issue of issues) this.addIssue(issue);
  }

  addSitemap(detail: SitemapDetail): void {
    this.#sitemaps.push(detail);
  }

  addCoverage(coverage: Coverage): void {
    this.#coverages.add(coverage);
  }

  /** Links were dropped for `reason`, which becomes the result's `reason` if none remains. */
  addDropReason(reason: (typeof DROP_REASONS)[number]): void {
    this.#dropReasons.add(reason);
  }

  addEvidence({ breaches = [], ...others }: Partial<Evidence>): void {
    this.#evidence.breaches.push(...breaches);
    Object.assign(this.#evidence, others);
  }

  setSeedPage(url: URL, status: number | null): void {
    this.#seedPage = { url, status };
  }

  /** The deadline or `stop()` ended a request whose response was needed. */
  markInterrupted(): void {
    this.#wasInterrupted = true;
  }

  /** `stopIssue` is the issue for the deadline or `stop()`, if either occurred. */
  finish(total: number, stopIssue: Issue | undefined): MapSummary {
    // A deadline that expires after everything has been read truncates nothing.
    const wasStopped = stopIssue !== undefined && this.#wasInterrupted;
    if (wasStopped) this.addIssue(stopIssue);
    const coverage = COVERAGE_BY_PRECEDENCE.find((source) => this.#coverages.has(source)) ?? null;
    if (coverage === 'feed' || coverage === 'page')
      this.addIssue(this.#createCoverageIssue(coverage));
    const details = this.#sitemaps;
    return {
      success: true,
      schema_version: RESULT_SCHEMA_VERSION,
      url: this.#seedPage.url.href,
      total,
      complete: !this.#diagnostics.isIncomplete && isComplete(coverage, details),
      coverage,
      ...this.#diagnostics.summarize(),
      sitemaps: this.sitemapUrls,
      sitemap_details: details,
      page_status_code: this.#seedPage.status,
      reason: total > 0 ? null : wasStopped ? 'timeout' : this.#getEmptyReason(),
      selection: getSelection(this.#job.options),
      ...(isCrawl(this.#job.options) && { evidence: this.#evidence }),
    };
  }

  #createCoverageIssue(coverage: 'feed' | 'page'): Issue {
    const basis =
      coverage === 'feed' ? 'a feed, which has only recent pages' : 'the links on one page';
    const canFollow = !this.isSeedUnrendered && !this.#diagnostics.has('browser_unavailable');
    const message = `No sitemap of the site's pages was read, so the list is based on ${basis}.`;
    return {
      code: 'coverage_limited',
      message: canFollow ? `${message} Set followLinks to find the rest.` : message,
    };
  }

  /** Of the reasons for an empty map, the one that its caller can best act on. */
  #getEmptyReason(): EmptyReason {
    const has = this.#diagnostics.has.bind(this.#diagnostics);
    const dropReason = DROP_REASONS.find((reason) => this.#dropReasons.has(reason));
    if (dropReason) return dropReason;
    if (has('robots_disallowed') || has('sitemap_disallowed')) return 'robots_disallowed';
    if (has('page_blocked') || has('page_redirected_off_site')) return 'page_blocked';
    if (has('page_failed') || has('page_not_found')) return 'page_error';
    if (this.#sitemaps.some(({ outcome }) => outcome === 'read' || outcome === 'partial')) {
      return 'sitemap_no_entries';
    }
    return usesPageLinks(this.#job) ? 'no_links_on_page' : 'no_sitemap';
  }
}
