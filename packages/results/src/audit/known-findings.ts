import type { Audit, AuditBaseline, FindingUrl } from '@mapmill/contracts';
import { countOccurrences } from './audit-map.ts';

type PathGetter = (url: string) => string;

/**
 * Returns `audit` with only the occurrences and inlinks that `baseline` lacks. URLs on the audited
 * origin are compared by path, so the two audits may be of different deployments.
 */
export function omitKnownFindings(audit: Audit, baseline: AuditBaseline): Audit {
  const getPath = createPathGetter(audit.url);
  const getKnownPath = createPathGetter(baseline.url);
  const getKey = (kind: string, path: string, reason = ''): string => `${kind} ${reason} ${path}`;
  const knownByKey = new Map<string, FindingUrl[]>();
  for (const { kind, urls } of baseline.findings) {
    for (const known of urls) {
      knownByKey.getOrInsert(getKey(kind, getKnownPath(known.url), known.reason), []).push(known);
    }
  }

  let knownCount = 0;
  const findings = audit.findings.flatMap((finding) => {
    const urls = finding.urls.flatMap((found) => {
      // A site can have several occurrences of one kind, which are matched in order.
      const known = knownByKey.get(getKey(finding.kind, getPath(found.url), found.reason))?.shift();
      if (!known) return found;
      if (found.inlinks) return keepNewInlinks(found, known, getPath, getKnownPath) ?? [];
      const count = (found.count ?? 0) - (known.count ?? Infinity);
      return count > 0 ? { ...found, count } : [];
    });
    const count = countOccurrences(urls);
    knownCount += finding.count - count;
    return count > 0 ? { ...finding, count, urls } : [];
  });
  return { ...audit, findings, known_count: knownCount };
}

/** Returns undefined if `found` has no inlink that `known` lacks. */
function keepNewInlinks(
  { found_on: _foundOn, inlinks: allInlinks = [], inlink_count: total = 0, ...found }: FindingUrl,
  { inlinks: knownInlinks = [], inlink_count: knownTotal }: FindingUrl,
  getPath: PathGetter,
  getKnownPath: PathGetter,
): FindingUrl | undefined {
  // A baseline without inlinks does not show which of them are new.
  if (knownTotal === undefined) return undefined;
  const knownPaths = new Set(knownInlinks.map(({ url }) => getKnownPath(url)));
  // If the baseline lists only some of its inlinks, only the counts can be compared.
  const inlinks =
    knownInlinks.length < knownTotal
      ? []
      : allInlinks.filter(({ url }) => !knownPaths.has(getPath(url)));
  const count = Math.max(inlinks.length, total - knownTotal);
  if (count === 0) return undefined;
  return {
    ...found,
    ...(inlinks[0] && { found_on: inlinks[0].url }),
    inlink_count: count,
    inlinks,
  };
}

function createPathGetter(siteUrl: string): PathGetter {
  const { origin } = new URL(siteUrl);
  return (url) => (url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);
}
