import type { DiagnosticCode, MapSummary } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { findSitemapGap, isSitemapWithPages } from '../map-metadata.ts';
import type { Requirement } from './kinds.ts';
import { describeTruncation, getTruncationCause } from './truncation.ts';

/** Options that prevent pages from being fetched, which hides their outlinks. */
const CRAWL_RESTRICTING_OPTIONS = ['excludePaths', 'filterByPath', 'sitemap', 'sitemapMode'];
const INTERRUPTION_CODES = new Set<DiagnosticCode>([
  'limit_reached',
  'deadline_reached',
  'stopped',
]);
/** With a `url`, these mean that the links of the seed page were not followed. */
const UNFOLLOWED_SEED_CODES = new Set<DiagnosticCode>(['pages_nofollow', 'pages_need_browser']);
/** Orphans are withheld if more pages than both of these limits could not be read. */
const MAX_UNREAD = { count: 10, shareOfChecked: 0.1 };

/** Returns, for each requirement that `map` does not meet, a sentence with the reason. */
export function findUnmetRequirements(
  map: MapSummary,
  checkedCount: number,
): Record<Requirement, string | undefined> {
  const { selection = {}, sitemap_details: documents, evidence } = map;
  const check = (isMet: unknown, reason: string) => (isMet ? undefined : reason);

  const sitemaps = check(selection['sitemapMode'] !== 'skip', 'The sitemaps were not read.');
  const audit = check(
    selection['followLinks'] === 'always' && selection['checkPages'],
    'It needs a map with followLinks "always" and checkPages.',
  );
  const links = check(
    map.coverage === 'links',
    audit ? 'It needs a map with followLinks.' : 'No link was followed.',
  );
  const gap = findAuditSitemapGap(map);
  const allSitemaps = sitemaps ?? check(!gap, `The map lacks part of the sitemaps: ${gap}.`);
  const hasSitemap = documents.some(isSitemapWithPages);
  const completeSitemaps = sitemaps ?? audit ?? allSitemaps;

  return {
    sitemaps,
    sitemap_search: hasSitemap ? undefined : allSitemaps,
    checks: sitemaps ?? check(checkedCount > 0 || !audit, 'It needs a map with checkPages.'),
    audit: sitemaps ?? audit,
    links,
    link_graph:
      audit ?? links ?? check(evidence?.redirect_chains, 'An earlier version made the map.'),
    complete_sitemaps:
      completeSitemaps ?? check(!isSingleSitemapMap(map), 'Only one of the sitemaps was read.'),
    complete_crawl: completeSitemaps ?? (hasSitemap ? findCrawlGap(map, checkedCount) : undefined),
  };
}

/** Like `findSitemapGap`, but it ignores an interruption that occurred after the last sitemap. */
export function findAuditSitemapGap(map: MapSummary): string | undefined {
  const cause = getTruncationCause(map);
  const hasSitemap = map.sitemap_details.some(isSitemapWithPages);
  // A site that rejects the request for the seed page also rejects the probes for a sitemap.
  if (!hasSitemap && (cause === 'robots' || cause === 'error')) return describeTruncation(cause);
  if (!map.evidence?.sitemaps_finished) {
    return cause === 'stopped' ? describeTruncation(cause) : findSitemapGap(map);
  }
  const diagnostics = map.diagnostics.filter(({ code }) => !INTERRUPTION_CODES.has(code));
  return findSitemapGap({ ...map, truncated: false, diagnostics });
}

/** Returns a sentence that explains why an entry without known inlinks may have some. */
function findCrawlGap(map: MapSummary, checkedCount: number): string | undefined {
  const { selection = {}, evidence, diagnostics } = map;
  const option = CRAWL_RESTRICTING_OPTIONS.find((name) => name in selection);
  if (option) return `The option ${option} kept pages from being fetched.`;
  const cause = getTruncationCause(map);
  if (cause) return `Not every link was followed, because ${describeTruncation(cause)}.`;
  if ((map.page_status_code ?? 400) >= 400) return 'The seed page could not be read.';
  const unreadCount = evidence?.unread_count ?? 0;
  if (unreadCount > Math.max(MAX_UNREAD.count, checkedCount * MAX_UNREAD.shareOfChecked)) {
    return `The links of ${formatCount(unreadCount, 'page')} could not be read.`;
  }
  const isSeedFollowed = !diagnostics.some(
    ({ code, url }) => url && UNFOLLOWED_SEED_CODES.has(code),
  );
  return map.complete || (unreadCount > 0 && isSeedFollowed)
    ? undefined
    : 'Not every link was followed.';
}

/**
 * A seed that is an index or is named sitemap.xml is assumed to cover all of the site's sitemaps.
 */
function isSingleSitemapMap({
  url,
  selection = {},
  sitemap_details: documents,
}: MapSummary): boolean {
  const seed = documents.find((document) => document.url === url && document.format !== 'index');
  return 'sitemap' in selection || (seed !== undefined && !url.endsWith('/sitemap.xml'));
}
