import {
  isFeed,
  type Evidence,
  type FindingKind,
  type FindingUrl,
  type HreflangError,
  type Link,
  type MapSummary,
  type SitemapDetail,
} from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { findIndexingObstacles, getIndexableUrl, type IndexingObstacle } from '../indexability.ts';
import { SITEMAP_LIMITS } from '../sitemap-limits.ts';

/** One URL of a finding. */
export interface Occurrence extends FindingUrl {
  kind: FindingKind;
}

/**
 * Content types that search engines index. Downloads and source files are not expected in a
 * sitemap.
 */
const PAGE_TYPES = /html|pdf/i;

/** Pagination URLs and hash routes, which sitemaps conventionally omit. */
const CONVENTIONALLY_OMITTED = /\/page\/\d+(?:\/|\/index\.html)?$|[?&]paged?=\d+(?:&|$)|#/;

/** A rate-limit response gives no information about the page. */
const TOO_MANY_REQUESTS = 429;

const HREFLANG_DETAILS: Record<HreflangError['reason'], string> = {
  dead_target: 'the target of the annotation is dead',
  missing_return_link: 'it has no hreflang annotation for the pages that refer to it',
  invalid_code: 'the annotation has an invalid language or region code',
};

/** The end of a link's redirects, if it is not a page. */
type DeadResponse = Pick<Link, 'url' | 'status_code' | 'soft_404' | 'redirects_to'>;

export function wasChecked({ status_code: status, error, blocked }: Link): boolean {
  if (blocked) return false;
  return status === undefined ? error !== undefined : status !== TOO_MANY_REQUESTS;
}

/** The reasons why a checked sitemap entry should not be in the sitemap. */
export function findEntryOccurrences(link: Link): Occurrence[] {
  return findIndexingObstacles(link).map((obstacle) => toEntryOccurrence(obstacle, link));
}

/** Whether a sitemap should have an entry for a checked link. */
export function isExpectedInSitemap(link: Link): boolean {
  const isPage = PAGE_TYPES.test(link.content_type ?? 'html');
  return isPage && !CONVENTIONALLY_OMITTED.test(link.url) && getIndexableUrl(link) !== undefined;
}

function toEntryOccurrence(obstacle: IndexingObstacle, link: Link): Occurrence {
  const { url, status_code, error, redirects_to, canonical, soft_404 } = link;
  switch (obstacle) {
    case 'error': {
      if (status_code === undefined) return { kind: 'dead_entry', url, detail: error };
      const finalStatus = link.final_status_code ?? status_code;
      return toDeadOccurrence('dead_entry', {
        url,
        status_code: finalStatus,
        soft_404,
        redirects_to,
      });
    }
    case 'redirect': {
      const mechanism = (status_code ?? 200) >= 300 ? `HTTP ${status_code}` : 'a refresh';
      const detail = redirects_to ? `${mechanism} to ${redirects_to}` : mechanism;
      return { kind: 'redirected_entry', url, status_code, redirects_to, detail };
    }
    case 'noindex':
      return { kind: 'noindex_entry', url };
    case 'canonical':
      return { kind: 'non_canonical_entry', url, canonical, detail: `canonical is ${canonical}` };
  }
}

/** A page that itself responds "not found" without an error status has the kind `soft_404`. */
function toDeadOccurrence(kind: FindingKind, response: DeadResponse): Occurrence {
  const { url, status_code = 0, soft_404: isSoft404, redirects_to } = response;
  const status = `HTTP ${status_code}`;
  if (isSoft404 && !redirects_to) {
    return { kind: 'soft_404', url, status_code, detail: `a "not found" page with ${status}` };
  }
  let detail = status;
  if (status_code < 400 && !isSoft404) detail = 'redirect loop';
  else if (redirects_to) {
    detail = `redirects to ${redirects_to} (${status_code < 400 ? 'soft 404' : status})`;
  }
  return { kind, url, status_code, detail, ...(redirects_to && { redirects_to }) };
}

/**
 * Occurrences that are recorded in `evidence` because `Link` has no field for them. A return link
 * may be in any sitemap, so `areSitemapsComplete` must be true for one to be missing.
 */
export function* findEvidenceOccurrences(
  evidence: Evidence,
  areSitemapsComplete: boolean,
): Generator<Occurrence> {
  for (const link of evidence.broken_links) {
    if (link.status_code === TOO_MANY_REQUESTS) continue;
    yield { ...toDeadOccurrence('broken_link', link), found_on: link.found_on };
  }
  for (const { url, targets } of evidence.redirect_chains ?? []) {
    const detail = `${targets.length} redirects: to ${targets.join(', then to ')}`;
    yield { kind: 'redirect_chain', url, redirects_to: targets.at(-1), detail };
  }
  for (const error of evidence.hreflang_errors ?? []) {
    if (error.reason === 'missing_return_link' && !areSitemapsComplete) continue;
    yield { kind: 'hreflang_error', ...error, detail: HREFLANG_DETAILS[error.reason] };
  }
  for (const url of evidence.disallowed) yield { kind: 'disallowed_entry', url };
  for (const { url, sitemaps } of evidence.repeated) {
    yield { kind: 'in_multiple_sitemaps', url, sitemaps, detail: `in ${sitemaps.join(', ')}` };
  }
  for (const { kind, sitemap: url, count, examples } of evidence.breaches) {
    const suchAs = `such as ${examples.map((text) => `"${text}"`).join(', ')}`;
    if (kind === 'no_namespace') yield { kind, url, count };
    else if (kind === 'hreflang_error') {
      const detail = `${formatCount(count, 'invalid code')}, ${suchAs}`;
      yield { kind, url, count, detail, reason: 'invalid_code' };
    } else
      yield { kind, url, count, detail: `in ${formatCount(count, 'entry', 'entries')}, ${suchAs}` };
  }
}

/** Occurrences that concern a sitemap document, or entries that the map could not list. */
export function* findSitemapOccurrences(map: MapSummary): Generator<Occurrence> {
  const { url, sitemap_details: documents, diagnostics, evidence } = map;
  const googlebotDisallowed = evidence?.other_disallowed && new Set(evidence.other_disallowed);
  const diagnosticsByUrl = new Map(diagnostics.map((diagnostic) => [diagnostic.url, diagnostic]));
  for (const document of documents) {
    if (isFeed(document.format)) continue;
    yield* findSizeViolations(document);
    const { outcome, status_code: status } = document;
    const diagnostic = diagnosticsByUrl.get(document.url);
    // A document that was truncated by the map's own limits has no diagnostic.
    const isBroken = outcome === 'partial' && diagnostic?.code === 'sitemap_cut_off';
    const isDisallowed = googlebotDisallowed?.has(document.url) ?? outcome === 'disallowed';
    if (isBroken || outcome === 'failed' || outcome === 'not_found' || isDisallowed) {
      const detail = isDisallowed
        ? 'robots.txt disallows it'
        : (diagnostic?.message ?? outcome.replace('_', ' '));
      yield {
        kind: 'unreadable_sitemap',
        url: document.url,
        status_code: status ?? undefined,
        detail,
      };
    }
  }

  for (const { code, count, message: detail, url: sitemap = url } of diagnostics) {
    const occurrence = { url: sitemap, count, detail };
    if (code === 'entries_invalid' || code === 'entries_lost')
      yield { kind: 'invalid_entry', ...occurrence };
    if (code === 'entries_off_site' || code === 'host_replaced')
      yield { kind: 'off_site_entry', ...occurrence };
  }
}

function* findSizeViolations({ url, entries, bytes }: SitemapDetail): Generator<Occurrence> {
  if (entries > SITEMAP_LIMITS.entries) {
    yield { kind: 'too_many_entries', url, detail: formatCount(entries, 'entry', 'entries') };
  }
  if (bytes > SITEMAP_LIMITS.bytes) {
    yield { kind: 'sitemap_too_large', url, detail: formatCount(bytes, 'byte') };
  }
}
