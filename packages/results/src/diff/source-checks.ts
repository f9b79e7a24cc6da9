// A diff of stored maps makes no request, so it infers removals from the maps' metadata.
import { isFeed, type DiagnosticCode, type Link, type SitemapDetail } from '@mapmill/contracts';
import {
  findSitemapGap,
  hasEntries,
  hasLimitation,
  hasReadInventory,
  isSitemapWithPages,
  type MapMetadata,
} from '../map-metadata.ts';
import type { Comparison } from './comparison.ts';

const FEED_REASON = 'a feed lists only the newest posts';
const LINK_REASON = 'a page may still exist after the links to it are removed';

/**
 * Returns a function that checks whether the current map completely read the source that had listed
 * a page. It returns a clause with the reason why the absence is unconfirmed, or undefined if the
 * removal is confirmed.
 */
export function createSourceCheck(comparison: Comparison): (link: Link) => string | undefined {
  const { previous, current } = comparison;
  if (!hasSourceMetadata(current)) return () => 'the current map has no source metadata';
  if (!hasSourceMetadata(previous)) return () => 'the previous map has no source metadata';

  const toReason = (gap: string | undefined) =>
    gap && `the current map is unreliable, because ${gap}`;
  const reasons = {
    sitemap: toReason(
      findSitemapGap(current) ??
        findLostSitemap(comparison) ??
        findNewDropReason(previous, current) ??
        checkHasSitemaps(current),
    ),
    inventory: toReason(findInventoryGap(previous, current)),
    feed: FEED_REASON,
    page: LINK_REASON,
  };
  const isUnmarkedPost = createUnmarkedPostFilter(comparison);
  return (link) => (isUnmarkedPost(link) ? FEED_REASON : reasons[link.source]);
}

function hasSourceMetadata({ complete, truncated, sitemap_details }: MapMetadata): boolean {
  return complete === true || (truncated !== undefined && sitemap_details !== undefined);
}

/** Version 0.1.0 gave posts the source `sitemap`. Posts have titles; sitemap entries rarely do. */
function createUnmarkedPostFilter({ previous, pages }: Comparison): (link: Link) => boolean {
  const hasFeed = previous.sitemap_details?.some((item) => hasEntries(item) && isFeed(item.format));
  if (!hasFeed || !hasLimitation(previous, 'feed_entries_unmarked')) return () => false;
  const isTitledEntry = (link: Link): boolean => link.source === 'sitemap' && !!link.title;
  return pages.some(({ link }) => isTitledEntry(link)) ? isTitledEntry : () => true;
}

/**
 * Returns a clause about a sitemap that has lost its pages. It makes every absence unconfirmed,
 * because pages move between the sitemaps of a site.
 */
function findLostSitemap({ previous, current, pages, getKey, isMigration }: Comparison) {
  if (isMigration) return undefined;
  const indexByKey = ({ sitemap_details: documents = [] }: MapMetadata) =>
    new Map(
      documents
        .filter((item) => item.outcome !== 'duplicate')
        .map((item) => [getKey(item.url), item]),
    );
  const [before, after] = [indexByKey(previous), indexByKey(current)];
  const newDocuments = [...after.values()].filter(({ url }) => !before.has(getKey(url)));
  const lost = [...before.values()].filter(isSitemapWithPages).filter(({ url }) => {
    const document = after.get(getKey(url));
    return !document || !isSitemapWithPages(document);
  });

  // A growing sitemap may become an index, and an index may name its children after their contents.
  const getPositionKeys = (documents: Iterable<SitemapDetail>) =>
    new Map(
      Map.groupBy(documents, ({ parent }) => parent && getKey(parent))
        .entries()
        .flatMap(([parent, children]) =>
          children.map((child, index) => [child, parent && `${index} ${parent}`] as const),
        ),
    );
  const [oldPositions, positions] = [
    getPositionKeys(before.values()),
    getPositionKeys(after.values()),
  ];
  const newPositions = new Set(newDocuments.flatMap((item) => positions.get(item) ?? []));
  const hasSuccessor = (item: SitemapDetail): boolean =>
    after.has(getKey(item.url))
      ? after.get(getKey(item.url))?.format === 'index'
      : newPositions.has(oldPositions.get(item) ?? '');
  const absentCount = pages.filter(
    (page) => page.link.source === 'sitemap' && !page.currentSource,
  ).length;
  const missing = lost.find((item) => !hasSuccessor(item) || absentCount * 2 >= item.entries);
  if (missing) return `${missing.url} is missing, empty or no longer declared`;

  const empty = newDocuments.find(({ entries, format }) => entries === 0 && !isFeed(format));
  return empty && `${empty.url} is newly declared, but has no entries`;
}

/** An entry that mapmill newly drops is still in its sitemap, so it is not removed. */
function findNewDropReason(previous: MapMetadata, current: MapMetadata): string | undefined {
  const code = (['entries_invalid', 'entries_off_site', 'robots_disallowed'] as const).find(
    (candidate) => hasCountIncreased(candidate, previous, current),
  );
  return code && `it dropped more URLs than the previous map (${code})`;
}

function checkHasSitemaps({
  coverage,
  sitemap_details: documents,
}: MapMetadata): string | undefined {
  const hasSitemap = documents?.some(isSitemapWithPages) ?? coverage === 'sitemap';
  return hasSitemap ? undefined : 'it found no sitemap with pages';
}

function findInventoryGap(previous: MapMetadata, current: MapMetadata): string | undefined {
  const isRead = current.complete && hasReadInventory(current);
  return isRead ? findNewDropReason(previous, current) : 'it did not read the inventory completely';
}

/**
 * Whether the total `count` of diagnostics with `code` is higher in `current` than in `previous`.
 */
function hasCountIncreased(
  code: DiagnosticCode,
  previous: MapMetadata,
  current: MapMetadata,
): boolean {
  const countIn = ({ diagnostics = [] }: MapMetadata): number =>
    diagnostics.filter((item) => item.code === code).reduce((sum, { count = 1 }) => sum + count, 0);
  return countIn(current) > countIn(previous);
}
