import type { MapSummary } from '@mapmill/contracts';
import { getAdvice, getNotes } from '@mapmill/results/advice';
import { MAX_MAP_LINKS } from './backend.ts';

// `advice` is the only field that instructs the model, so it never contains text from the site.

export const OTHER_SEARCH_ADVICE =
  'This map contains only the matches of another search. Call `map_site` with the new `search`.';
const NO_MATCH_ADVICE =
  'No URL of this map matches. Try other words, or no filters to see the sections.';
const NOT_AN_AUDIT_ADVICE =
  'This map did not fetch every page. For a complete audit, call `audit_site` with `url`.';

/** The map options that `map_site` accepts with their standard schemas. */
export const MAP_TOOL_OPTIONS = {
  search: true,
  includePaths: true,
  excludePaths: true,
  includeSubdomains: true,
  language: true,
  sitemap: true,
  sitemapMode: true,
  followLinks: true,
  checkPages: true,
  maxDepth: true,
} as const;
const AUDIT_TOOL_OPTIONS = ['excludePaths', 'maxPages', 'timeout'];

/** Returns the advice for a query that matches `matchCount` links of `map`, or null. */
export function getQueryAdvice(map: MapSummary, matchCount: number): string | null {
  const advice = formatAdvice(map, [
    ...Object.keys(MAP_TOOL_OPTIONS),
    'limit',
    'maxPages',
    'timeout',
  ]);
  const hasNoMatch = matchCount === 0 && map.total > 0;
  return hasNoMatch ? `${NO_MATCH_ADVICE} ${advice ?? ''}`.trim() : advice;
}

export function getAuditAdvice(map: MapSummary): string | null {
  const isAudit = map.selection?.['followLinks'] === 'always' && map.selection['checkPages'];
  return isAudit ? formatAdvice(map, AUDIT_TOOL_OPTIONS) : NOT_AN_AUDIT_ADVICE;
}

function formatAdvice(map: MapSummary, supportedOptions: string[]): string | null {
  // In a map that is truncated by `limit`, `total` equals the limit.
  const config = { limit: map.total };
  const options = { config, limits: { maxLimit: MAX_MAP_LINKS }, supportedOptions };
  const sentences = [getAdvice(map, options), ...getNotes(map, options)].flatMap((advice) =>
    advice ? [`${advice.title}.`, advice.cause, advice.remedy] : [],
  );
  return [...new Set(sentences)].join(' ') || null;
}
