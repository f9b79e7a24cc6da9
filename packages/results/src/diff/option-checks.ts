import type { Link } from '@mapmill/contracts';
import { getHost, hasLimitation } from '../map-metadata.ts';
import { classifyQuery, stripTrackingParameters, type QueryRole } from '@mapmill/urls';
import { Search } from '../search/search.ts';
import type { Comparison } from './comparison.ts';

/** Options that name hosts, and so differ in a migration. */
const HOST_OPTIONS = new Set(['hostAliases', 'sitemap']);
/** The text that the limitation `rows_misparsed` appends to a URL. */
const MISPARSED_SUFFIX = /(?:[,;]|%(?:09|20|3C)).*/;

/** Returns a clause that explains why the two maps are not comparable, or undefined. */
export function findMismatch({
  previous,
  current,
  getKey,
  isMigration,
}: Comparison): string | undefined {
  const [before, after] = [previous.selection ?? {}, current.selection ?? {}];
  const differing = Object.keys({ ...before, ...after }).filter(
    (name) =>
      JSON.stringify(before[name]) !== JSON.stringify(after[name]) &&
      !(isMigration && HOST_OPTIONS.has(name)),
  );
  if (differing.length > 0)
    return `the maps were made with different options (${differing.join(', ')})`;
  if (!previous.url || !current.url) return undefined;

  const [from, to] = [getHost(previous.url), getHost(current.url)];
  if (from !== to && !isMigration) return `these are maps of different sites: ${from} and ${to}`;
  if (after['filterByPath'] && getKey(previous.url) !== getKey(current.url)) {
    return 'the maps have different path prefixes';
  }
  return undefined;
}

/**
 * Returns a function that checks whether query merging, parsing or `search` may explain an absence.
 * It returns a clause with the reason, or undefined.
 */
export function createOptionCheck(
  { previous, current, pages, getKey }: Comparison,
  added: Link[],
): (link: Link) => string | undefined {
  const {
    search,
    searchMode,
    ignoreQueryParameters = hasLimitation(current, 'queries_stripped') || 'auto',
  } = current.selection ?? {};
  const getPathKey = (url: string): string => getKey(url.replace(/\?[^#]*/, ''));
  const addedPaths = new Set(added.map(({ url }) => getPathKey(url)));
  const listed = [...pages.filter((page) => page.currentSource).map(({ link }) => link), ...added];
  const getListedKeys = memoize(() => new Set(listed.map(({ url }) => getKey(url))));
  const getPathsWithManyQueries = memoize(
    () =>
      new Set(
        listed
          .filter(({ url }) => getQueryRole(url) === 'unknown')
          .map(({ url }) => getPathKey(url)),
      ),
  );
  const filter =
    typeof search === 'string' ? new Search(search, searchMode ? 'phrase' : 'words') : undefined;

  function isPossiblyMerged(url: string): boolean {
    const role = getQueryRole(url);
    if (ignoreQueryParameters === false) return false;
    if (role === 'none') return addedPaths.has(getKey(url));
    if (role === 'names_page' && ignoreQueryParameters !== true) return false;
    if (role === 'tracked') return true;
    const areKept = role === 'unknown' && getPathsWithManyQueries().has(getPathKey(url));
    return !areKept && getListedKeys().has(getPathKey(url));
  }

  return ({ url }) => {
    if (isPossiblyMerged(url)) return 'the URL may have been merged with another query variant';
    const isPossiblyMisparsed =
      hasLimitation(previous, 'rows_misparsed') && MISPARSED_SUFFIX.test(url);
    if (isPossiblyMisparsed && addedPaths.has(getPathKey(url.replace(MISPARSED_SUFFIX, '')))) {
      return 'version 0.1.0 may have parsed the entry incorrectly';
    }
    if (filter && !filter.matches({ url }))
      return 'the page may have lost the title that matched the search';
    return undefined;
  };
}

function getQueryRole(href: string): QueryRole | 'none' | 'tracked' {
  const url = href.includes('?') ? URL.parse(href) : null;
  if (!url?.search) return 'none';
  return stripTrackingParameters(url.search) === url.search
    ? classifyQuery(url.pathname, url.search)
    : 'tracked';
}

/** Most diffs do not need these sets, which compute a key for every link. */
function memoize<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
