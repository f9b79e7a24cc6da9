import {
  getPageKey,
  getSequenceKey,
  isPaginationQuery,
  splitQuery,
  stripViewParameters,
} from '@mapmill/urls';
import type { Outlink } from '../model/outlinks.ts';
import type { QueuedLink } from '../model/queued-link.ts';
import type { LinkContext } from './link-scheduler.ts';

/** How many redundant pages of one group are expanded without any of them leading to new content. */
const MAX_EXPANSIONS = 8;
/** The same for links to the next page of a list, which multiply much less. */
const MAX_SEQUENCE_EXPANSIONS = 32;
const MAX_SUSPENDED_LINKS = 50_000;

/** Links of one page that are to be queued. */
interface Expansion {
  outlinks: Outlink[];
  linkContext: LinkContext;
}

type GroupedOutlinks = Partial<Record<'sequence' | 'similar' | 'other', Outlink[]>>;

interface Group {
  expansionCount: number;
  /** The expansions beyond `MAX_EXPANSIONS`. They resume if the group leads to new content. */
  suspended: Expansion[];
}

/**
 * Ends repeating paths, growing queries and facet permutations. A page is redundant if it is a
 * duplicate, or a filtered view that links to no new page. Its links to variations of its own URL
 * are followed only for a few such pages in a row.
 */
export class TrapGuard {
  readonly #groups = new Map<string, Group>();
  #suspendedLinkCount = 0;

  /** Call it for each visited page that is not redundant. Returns the expansions that resume. */
  addNewContent({ redundantGroup }: QueuedLink): Expansion[] {
    const group = redundantGroup ? this.#groups.get(redundantGroup) : undefined;
    if (!group) return [];
    const resumed = group.suspended.splice(0, MAX_EXPANSIONS);
    group.expansionCount = resumed.length;
    for (const { outlinks } of resumed) this.#suspendedLinkCount -= outlinks.length;
    return resumed;
  }

  /** Which of the self-similar links of a redundant page to follow. `link` led to the page. */
  selectLinks(
    link: QueuedLink,
    { sequence = [], similar = [] }: GroupedOutlinks,
    linkContext: LinkContext & { redundantGroup: string },
  ): Outlink[] {
    const outlinks = [...sequence, ...similar];
    if (outlinks.length === 0 || isNestedVariation(link)) return [];
    const group = this.#groups.getOrInsertComputed(linkContext.redundantGroup, () => ({
      expansionCount: 0,
      suspended: [],
    }));
    if (++group.expansionCount <= MAX_EXPANSIONS) return outlinks;
    if (this.#suspendedLinkCount < MAX_SUSPENDED_LINKS) {
      this.#suspendedLinkCount += outlinks.length;
      group.suspended.push({ outlinks, linkContext });
    }
    return group.expansionCount <= MAX_SEQUENCE_EXPANSIONS ? sequence : [];
  }
}

/** Whether a redundant page led to `link` by adding to its query, or by repeating a path segment. */
export function isNestedVariation({ url, foundOn = url, redundantGroup }: QueuedLink): boolean {
  if (!redundantGroup || getSequenceKey(url) === getSequenceKey(foundOn)) return false;
  const segments = new URL(url).pathname.split('/').filter(Boolean);
  return url.includes('?') || new Set(segments).size < segments.length;
}

/** Whether the query of `url` filters or sorts a list. `isMergeable` means that it names no page. */
export function isFilteredView(url: string, isMergeable: boolean): boolean {
  if (!url.includes('?')) return false;
  const { search } = new URL(url);
  if (isPaginationQuery(search)) return false;
  const names = splitQuery(search).map((parameter) => parameter.split('=', 1)[0]);
  const hasRepeatedName = new Set(names).size < names.length;
  return isMergeable || hasRepeatedName || stripViewParameters(search).length === 0;
}

/**
 * Groups the links of the page at `pageUrl`. `sequence` has the other pages of its list. `similar`
 * has the other links with its path and, with `includesDescendants`, those in its directory.
 */
export function groupOutlinks(
  outlinks: Outlink[],
  pageUrl: string,
  includesDescendants: boolean,
): GroupedOutlinks {
  const getPathKey = (url: string): string => getPageKey(url.replace(/[?#].*/s, ''));
  const pathKey = getPathKey(pageUrl);
  const sequenceKey = getSequenceKey(pageUrl);
  const { origin, pathname } = new URL(pageUrl);
  const directory = origin + pathname.slice(0, pathname.lastIndexOf('/') + 1);
  const canExtend = includesDescendants && directory !== `${origin}/` && !pageUrl.includes('?');
  return Object.groupBy(outlinks, ({ url }) => {
    if (getSequenceKey(url) === sequenceKey) return 'sequence';
    const isSimilar = getPathKey(url) === pathKey || (canExtend && url.startsWith(directory));
    return isSimilar ? 'similar' : 'other';
  });
}
