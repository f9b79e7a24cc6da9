import type { ResolvedMapOptions } from './map-options.ts';
import type { MapResult } from './map-result.ts';

/** The options that select a map's URLs and differ from the defaults. */
export type Selection = NonNullable<MapResult['selection']>;

/**
 * Returns the options that select URLs. Two maps of a site are comparable if their selections are
 * equal, and equal selections have equal JSON. Limits and timeouts are excluded, because
 * `truncated` reports their effect.
 *
 * `options` has its defaults applied. Options stored by version 0.1.0 lack `followLinks`, and their
 * `ignoreQueryParameters: true`, that version's default, is treated as `auto`.
 */
export function getSelection(options: Partial<ResolvedMapOptions>): Selection {
  const { search, followLinks = 'never', ignoreQueryParameters = 'auto' } = options;
  const isOldDefault = options.followLinks === undefined && ignoreQueryParameters === true;
  const omitDefault = <Value>(value: Value, defaultValue: Value) =>
    value === defaultValue ? undefined : value;
  const toSortedSet = (list: string[] = []) =>
    list.length > 0 ? [...new Set(list)].sort() : undefined;

  const candidates = {
    search,
    searchMode: search && omitDefault(options.searchMode, 'words'),
    includeSubdomains: omitDefault(options.includeSubdomains, true),
    ignoreQueryParameters: isOldDefault ? undefined : omitDefault(ignoreQueryParameters, 'auto'),
    hostAliases: toSortedSet(options.hostAliases),
    language: options.language?.toLowerCase(),
    sitemapMode: omitDefault(options.sitemapMode, 'include'),
    sitemap: options.sitemap,
    filterByPath: omitDefault(options.filterByPath, false),
    includePaths: toSortedSet(options.includePaths),
    excludePaths: toSortedSet(options.excludePaths),
    modifiedSince: options.modifiedSince,
    respectRobotsTxt: omitDefault(options.respectRobotsTxt, false),
    followLinks: omitDefault(followLinks, 'never'),
    // In a crawl that follows links, `checkPages` determines whether dead and redirecting links are
    // listed.
    checkPages: followLinks === 'never' ? undefined : omitDefault(options.checkPages, false),
  };
  const selection: Selection = {};
  for (const [name, value] of Object.entries(candidates)) {
    if (value !== undefined) selection[name] = value;
  }
  return selection;
}
