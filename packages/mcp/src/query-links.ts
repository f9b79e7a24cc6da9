import { parseInstant, type Link } from '@mapmill/contracts';
import { compilePathPatterns } from '@mapmill/urls/path-pattern';
import { rankLinks } from '@mapmill/results';
import type { StoredMap } from './backend.ts';
import { createSectionFilter } from './sections.ts';

export interface LinkQuery {
  search?: string | undefined;
  section?: string | undefined;
  includePaths?: string[] | undefined;
  excludePaths?: string[] | undefined;
  sort?: 'best' | 'newest';
}

/** Returns the links of `map` that match `query`, in ranked order. */
export async function queryLinks(map: StoredMap, query: LinkQuery): Promise<Link[]> {
  const isInSection = query.section ? createSectionFilter(map.url, query.section) : () => true;
  const matchesPatterns = createPatternFilter(query);
  const batches: Link[][] = [];
  for await (const batch of map.batches) {
    batches.push(batch.filter((link) => isInSection(link) && matchesPatterns(link)));
  }

  const links = query.search ? rankLinks(batches.flat(), query.search) : batches.flat();
  if (query.sort === 'newest') {
    return sortByRank(links, ({ lastmod = '' }) => -(parseInstant(lastmod) || 0));
  }
  // Without a search, shallow paths are the most informative, so they come first.
  return query.search || map.selection?.['search'] ? links : sortByRank(links, getPathDepth);
}

/** Counts the slashes in the URL, excluding a trailing slash. */
function getPathDepth({ url }: Link): number {
  let depth = 0;
  for (let at = url.indexOf('/'); at !== -1 && at < url.length - 1; at = url.indexOf('/', at + 1)) {
    depth += 1;
  }
  return depth;
}

function createPatternFilter({
  includePaths = [],
  excludePaths = [],
}: LinkQuery): (link: Link) => boolean {
  if (includePaths.length + excludePaths.length === 0) return () => true;
  const isIncluded = compilePathPatterns(includePaths, 'includePaths');
  const isExcluded = compilePathPatterns(excludePaths, 'excludePaths');
  return ({ url }) => {
    const { pathname } = new URL(url);
    return (includePaths.length === 0 || isIncluded(pathname)) && !isExcluded(pathname);
  };
}

/** A stable sort that computes each rank once. */
function sortByRank(links: Link[], getRank: (link: Link) => number): Link[] {
  return [...Map.groupBy(links, getRank)].sort(([a], [b]) => a - b).flatMap(([, group]) => group);
}
