import { parseInstant, type Link } from '@mapmill/contracts';
import { createDirectoryMatcher, getDirectory } from '@mapmill/urls';
import { getHost } from '../map-metadata.ts';
import { Search } from '../search/search.ts';
import type { BaselineMetadata } from './baseline.ts';

type LinkFilter = (link: Link) => boolean;

/**
 * Returns a predicate for whether the options of `target` select a link that was listed with the
 * options of `source`. It returns false if only a map could tell.
 */
export async function createSelectionFilter(
  target: BaselineMetadata,
  source: Pick<BaselineMetadata, 'selection' | 'max_depth'>,
): Promise<LinkFilter> {
  const { selection, url: siteUrl = '', max_depth: maxDepth } = target;
  if (!selection || !source.selection) return () => true;
  const isEdited = (name: string): boolean =>
    JSON.stringify(selection[name]) !== JSON.stringify(source.selection?.[name]);
  const getEdited = (name: string) => (isEdited(name) ? selection[name] : undefined);
  const dropsDisallowed = getEdited('respectRobotsTxt') && target.has_disallowed;
  if (dropsDisallowed || getEdited('sitemap') || isEdited('hostAliases')) return () => false;

  const filters: LinkFilter[] = [];
  const addPathFilter = (accepts: (path: string) => boolean): number =>
    filters.push(({ url }) => accepts(new URL(url).pathname));
  for (const name of ['includePaths', 'excludePaths']) {
    const patterns = getEdited(name);
    if (!Array.isArray(patterns)) continue;
    const { compilePathPatterns } = await import('@mapmill/urls/path-pattern');
    const matches = compilePathPatterns(patterns, name);
    addPathFilter((path) => matches(path) === (name === 'includePaths'));
  }
  if (getEdited('filterByPath'))
    addPathFilter(createDirectoryMatcher(getDirectory(new URL(siteUrl))));
  if (getEdited('includeSubdomains') === false)
    filters.push(({ url }) => getHost(url) === getHost(siteUrl));
  if (isEdited('ignoreQueryParameters')) filters.push(({ url }) => !url.includes('?'));

  const { search, searchMode } = selection;
  if (typeof search === 'string' && (isEdited('search') || isEdited('searchMode'))) {
    const query = new Search(search, searchMode ? 'phrase' : 'words');
    filters.push((link) => query.matches(link));
  }
  const language = getEdited('language');
  if (typeof language === 'string')
    filters.push(({ lang = language }) => `${lang.toLowerCase()}-`.startsWith(`${language}-`));
  const since = getEdited('modifiedSince');
  if (typeof since === 'string')
    filters.push(({ lastmod = since }) => !(parseInstant(lastmod) < parseInstant(since)));
  const sitemapMode = getEdited('sitemapMode');
  if (sitemapMode) filters.push((link) => (link.source === 'page') === (sitemapMode === 'skip'));

  const followsFewerLinks = isEdited('followLinks') && selection['followLinks'] !== 'always';
  const isDepthEdited = source.max_depth !== undefined && source.max_depth !== maxDepth;
  const depthLimit = followsFewerLinks ? 1 : isDepthEdited && maxDepth;
  if (depthLimit) filters.push((link) => link.source !== 'page' || (link.depth ?? 1) <= depthLimit);
  return (link) => filters.every((accepts) => accepts(link));
}
