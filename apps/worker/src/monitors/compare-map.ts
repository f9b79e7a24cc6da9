import type { EmptyReason, Link, MapSummary } from '@mapmill/contracts';
import {
  advanceBaseline,
  isExistingPage,
  isSitemapWithPages,
  matchBaseline,
  planVerification,
  toStoredBaseline,
  type Baseline,
  type BaselineUpdate,
  type SiteMap,
  type Verdicts,
  type VerificationPlan,
} from '@mapmill/results';
import type { ComparisonOutcome, SiteDiff } from '@mapmill/store';

/** An empty map with one of these reasons is no evidence about the site's pages. */
const UNREADABLE = new Set<EmptyReason | null>([
  'page_blocked',
  'page_error',
  'robots_disallowed',
  'timeout',
]);

export type CompletedMap = SiteMap & { metadata: MapSummary };

/**
 * Compares a site's map with its baseline. If pages must be requested first and `verdicts` is
 * undefined, it returns the plan for those requests instead.
 */
export async function compareMap(
  baseline: Baseline | undefined,
  map: CompletedMap,
  verdicts: Verdicts | undefined,
): Promise<ComparisonOutcome | { plan: VerificationPlan }> {
  const { total, truncated, complete, reason, warnings, sitemap_details: documents } = map.metadata;
  const buildError = (summary: string) => ({
    code: 'MAP_FAILED',
    message: [summary, ...warnings.slice(0, 2)].join(' '),
  });
  if (total === 0 && (truncated || UNREADABLE.has(reason))) {
    return { status: 'failing', error: buildError('The site listed no URLs.') };
  }

  const now = new Date();
  const match = await matchBaseline(baseline, map);
  const plan = verdicts ? undefined : planVerification(match, now);
  if (plan?.urls.length) return { plan };

  const update = await advanceBaseline(match, verdicts ?? new Map(), now);
  const diff = toSiteDiff(update);
  const fail = (summary: string): ComparisonOutcome => {
    return { status: 'failing', error: buildError(summary), diff };
  };
  const hasAbsentPages = match.absent.some(isExistingPage);
  const hasLostSitemaps =
    match.current.sitemap_urls.length > 0 && !complete && !documents.some(isSitemapWithPages);
  if (match.isFallback) return fail("The site's sitemaps cannot be read.");
  if (hasAbsentPages && (total === 0 || hasLostSitemaps))
    return fail("The site's pages can no longer be listed.");
  if (update.changes.unconfirmed.some((page) => page.reason === 'site_failing'))
    return fail('Pages that the site still lists do not respond.');
  if (complete) return { status: 'ok', diff };
  return { status: 'incomplete', error: buildError('The map is incomplete.'), diff };
}

/** Selects the fields that a comparison reads, which keeps the stored baseline small. */
export function toBaselineLink(link: Link, keepsTitle: boolean): Link {
  const { url, source, lastmod, lang, depth, status_code, final_status_code, redirects_to } = link;
  const { title, soft_404, blocked, error, noindex, fingerprint } = link;
  // One literal gives every link the same hidden class.
  return {
    url,
    source,
    lastmod,
    lang,
    depth,
    status_code,
    final_status_code,
    redirects_to,
    soft_404,
    blocked,
    error,
    noindex,
    fingerprint,
    title: keepsTitle ? title : undefined,
  };
}

function toSiteDiff({ baseline, changes, baselined, warning }: BaselineUpdate): SiteDiff {
  return {
    changes: [
      ...changes.added.map(({ url }) => ({ url, kind: 'added' as const })),
      ...changes.changed.map(({ url, reason }) => ({ url, kind: 'changed' as const, reason })),
      ...changes.unlisted.map(({ url }) => ({ url, kind: 'unlisted' as const })),
      ...changes.removed.map(({ url, moved_to }) => ({ url, kind: 'removed' as const, moved_to })),
    ],
    unconfirmed: changes.unconfirmed.length,
    baselined,
    warning,
    baseline: toStoredBaseline(baseline),
    total: baseline.pages.filter(isExistingPage).length,
  };
}
