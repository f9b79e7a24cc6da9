import type { Audit, MapSummary } from '@mapmill/contracts';

type TruncationCause = NonNullable<Audit['truncated_by']>;

const REASONS: Record<TruncationCause, string> = {
  stopped: 'it was stopped',
  timeout: 'it reached its deadline (timeout)',
  limit: 'it reached the maximum number of URLs (limit)',
  pages: 'it reached the maximum number of pages (maxPages)',
  depth: 'it reached the maximum link depth (maxDepth)',
  sitemaps: 'it reached the maximum number or nesting depth of sitemaps (maxSitemaps)',
  bytes: 'a sitemap or the seed page exceeds the size limit',
  error: 'the seed page, a sitemap or robots.txt could not be read',
  robots: 'robots.txt does not allow mapmill to fetch the seed page (respectRobotsTxt)',
};

/** Why the audit of `map` ended before it had read the entire site, or null. */
export function getTruncationCause(map: MapSummary): TruncationCause | null {
  const { truncated_by: cause, diagnostics, page_status_code: seedStatus } = map;
  if (diagnostics.some(({ code }) => code === 'stopped')) return 'stopped';
  if (cause) return cause;
  // The diagnostic that counts the omitted URLs has no `url`.
  const isSeedDisallowed = diagnostics.some(({ code, url }) => code === 'robots_disallowed' && url);
  return isSeedDisallowed && seedStatus === null ? 'robots' : null;
}

/** A clause that describes `cause`. */
export function describeTruncation(cause: TruncationCause): string {
  return REASONS[cause];
}

export function formatTruncation(cause: TruncationCause): string {
  return `The audit is truncated, because ${REASONS[cause]}. The site may have additional findings.`;
}
