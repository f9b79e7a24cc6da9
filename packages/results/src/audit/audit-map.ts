import {
  FINDING_KINDS,
  SEVERITIES,
  type Audit,
  type Finding,
  type FindingKind,
  type FindingUrl,
  type Inlinks,
  type MapSummary,
} from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { getPageKey } from '@mapmill/urls';
import { getHost, isSitemapWithPages, type LinkBatches } from '../map-metadata.ts';
import { FINDING_DEFINITIONS, LINK_TARGET_KINDS } from './kinds.ts';
import {
  findEntryOccurrences,
  findEvidenceOccurrences,
  findSitemapOccurrences,
  isExpectedInSitemap,
  wasChecked,
  type Occurrence,
} from './occurrences.ts';
import { formatTruncation, getTruncationCause } from './truncation.ts';
import { findAuditSitemapGap, findUnmetRequirements } from './withheld.ts';

/** The options that make a map an audit. */
export const AUDIT_OPTIONS = { followLinks: 'always', checkPages: true } as const;

type AuditedMap = MapSummary & { batches: LinkBatches };

/**
 * Derives findings from any map. A kind whose requirement the map does not meet is listed in
 * `withheld`. A kind that does not apply, such as `orphan` without a sitemap, is in neither list.
 */
export async function auditMap(map: AuditedMap): Promise<Audit> {
  const { evidence } = map;
  const { counts, uncheckedEntryCount, occurrences: linkOccurrences } = await auditLinks(map);
  const occurrences: Occurrence[] = [
    ...findSitemapOccurrences(map),
    ...(evidence ? findEvidenceOccurrences(evidence, !findAuditSitemapGap(map)) : []),
    ...linkOccurrences,
  ];
  const hasSitemap = map.sitemap_details.some(isSitemapWithPages);
  if (!hasSitemap) occurrences.push({ kind: 'no_sitemap', url: map.url });

  const reasons = findUnmetRequirements(map, counts.checked);
  const inlinks = evidence?.inlinks && new Map(evidence.inlinks.map((item) => [item.url, item]));
  const byKind = Map.groupBy(occurrences, ({ kind }) => kind);
  const findings: Finding[] = [];
  const withheld: Audit['withheld'] = [];
  for (const kind of FINDING_KINDS) {
    const [, requirement, title] = FINDING_DEFINITIONS[kind];
    const reason = reasons[requirement];
    const found = byKind.get(kind);
    if (reason) withheld.push({ kind, title, reason });
    else if (found && (hasSitemap || kind !== 'missing_from_sitemap')) {
      findings.push(toFinding(kind, found, inlinks));
    }
  }
  findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

  const cause = getTruncationCause(map);
  const warning = cause ? formatTruncation(cause) : getIncompleteWarning(map, uncheckedEntryCount);
  return {
    url: map.url,
    ...counts,
    complete: withheld.length === 0 && !warning,
    truncated: cause !== null,
    truncated_by: cause,
    ...(warning && { warning }),
    findings,
    withheld,
    unread_count: evidence?.unread_count ?? 0,
    unread: evidence?.unread ?? [],
  };
}

async function auditLinks({ url: seedUrl, evidence, batches }: AuditedMap) {
  const unlinked = new Set(evidence?.unlinked.map(getPageKey));
  unlinked.delete(getPageKey(seedUrl));
  const alternates = new Set(evidence?.alternates);
  const disallowed = new Set(evidence?.disallowed.concat(evidence.other_disallowed ?? []));
  const counts = { total: 0, in_sitemaps: 0, checked: 0 };
  const mappedHosts = new Set([getHost(seedUrl)]);
  const occurrences: Occurrence[] = [];
  let uncheckedEntryCount = 0;
  for await (const batch of batches) {
    for (const link of batch) {
      const { url, found_on } = link;
      const isEntry = link.source === 'sitemap' && !alternates.has(url);
      counts.total += 1;
      if (isEntry) {
        counts.in_sitemaps += 1;
        mappedHosts.add(getHost(url));
      }
      if (!wasChecked(link)) {
        if (isEntry) uncheckedEntryCount += 1;
        continue;
      }
      counts.checked += 1;
      const found = isEntry ? findEntryOccurrences(link) : [];
      occurrences.push(...found);
      // A page that search engines cannot index needs neither inlinks nor an entry.
      if (found.length > 0 || disallowed.has(url)) continue;
      if (isEntry && unlinked.has(getPageKey(url))) occurrences.push({ kind: 'orphan', url });
      if (!isEntry && isExpectedInSitemap(link)) {
        occurrences.push({ kind: 'missing_from_sitemap', url, ...(found_on && { found_on }) });
      }
    }
  }
  // A subdomain may have its own sitemaps, which this map has not read.
  const isApplicable = ({ kind, url }: Occurrence): boolean =>
    kind !== 'missing_from_sitemap' || mappedHosts.has(getHost(url));
  return { counts, uncheckedEntryCount, occurrences: occurrences.filter(isApplicable) };
}

/** `inlinksByUrl` is undefined for a map that has recorded no inlinks. */
function toFinding(
  kind: FindingKind,
  occurrences: Occurrence[],
  inlinksByUrl: Map<string, Inlinks> | undefined,
): Finding {
  const [severity, , title] = FINDING_DEFINITIONS[kind];
  // A soft 404 is found twice if it is both a sitemap entry and a link target.
  const distinct =
    kind === 'soft_404'
      ? new Map(occurrences.map((occurrence) => [occurrence.url, occurrence])).values()
      : occurrences;
  const urls = Array.from(distinct, ({ kind: _kind, ...found }): FindingUrl => {
    if (!inlinksByUrl || !LINK_TARGET_KINDS.has(kind)) return found;
    const { inlink_count = 0, inlinks = [] } = inlinksByUrl.get(found.url) ?? {};
    return { ...found, ...(inlinks[0] && { found_on: inlinks[0].url }), inlink_count, inlinks };
  });
  return { kind, severity, title, count: countOccurrences(urls), urls };
}

export function countOccurrences(urls: readonly FindingUrl[]): number {
  return urls.reduce((sum, { count = 1 }) => sum + count, 0);
}

/**
 * Only sitemap entries count as unchecked: other links, such as nofollow ones, are skipped by
 * design.
 */
function getIncompleteWarning(map: MapSummary, uncheckedEntryCount: number): string | undefined {
  const { unread_count: unreadCount = 0, hreflang_complete: isHreflangComplete } =
    map.evidence ?? {};
  const effect = 'so the site may have additional findings.';
  if (unreadCount > 0) return `${formatCount(unreadCount, 'page')} could not be read, ${effect}`;
  if (uncheckedEntryCount > 0) {
    return `${formatCount(uncheckedEntryCount, 'sitemap entry was', 'sitemap entries were')} not checked, ${effect}`;
  }
  if (isHreflangComplete === false) {
    return `There are too many hreflang annotations to check them all, ${effect}`;
  }
  return map.complete ? undefined : `The map is not complete, ${effect}`;
}
