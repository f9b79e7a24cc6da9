import {
  MAX_REVERIFIED_PAGES,
  MAX_VERIFIED_PAGES,
  type Link,
  type SitemapDetail,
} from '@mapmill/contracts';
import { classifyLink, getPageKey } from '@mapmill/urls';
import { hasLimitation, isSitemapWithPages, type MapMetadata } from '../map-metadata.ts';
import {
  isExistingPage,
  updateMetadata,
  type Baseline,
  type BaselineMetadata,
  type BaselinePage,
  type SiteMap,
} from './baseline.ts';
import { MIN_OUTAGE_PAGES } from './responses.ts';
import { createSelectionFilter } from './selection-filter.ts';
import { selectControlUrls, type VerificationPlan } from './verification.ts';

const SLICE_LENGTH = 10_000;

/** A map's links, paired with the pages of a baseline. */
export interface BaselineMatch {
  map: SiteMap;
  /** Undefined for a site's first map. */
  previous: BaselineMetadata | undefined;
  current: BaselineMetadata;
  /** The map's distinct links by page key, in order. `page` is undefined for a new link. */
  listed: Map<string, { link: Link; page: BaselinePage | undefined }>;
  absent: BaselinePage[];
  /** The number of absent pages that the map's options no longer select. */
  deselectedCount: number;
  /** The baseline was written by a version with other rules for listing and fingerprinting pages. */
  isUpgrade: boolean;
  /** The site's sitemaps failed. The map's other sources may be outdated, so they are not compared. */
  isFallback: boolean;
}

export async function matchBaseline(
  baseline: Baseline | undefined,
  map: SiteMap,
): Promise<BaselineMatch> {
  const previous = baseline?.metadata;
  const current = updateMetadata(previous, map);
  const isUpgrade =
    previous !== undefined &&
    hasLimitation(previous, 'text_only_fingerprints') !==
      hasLimitation(current, 'text_only_fingerprints');
  const isSelected = await createSelectionFilter(current, previous ?? current);

  const listed: BaselineMatch['listed'] = new Map();
  await visitInSlices(map.links, (link) => {
    const key = getPageKey(link.url);
    if (!listed.has(key)) listed.set(key, { link, page: undefined });
  });
  const isObsolete = isUpgrade ? createObsoleteUrlFilter(map.links) : () => false;
  const absent: BaselinePage[] = [];
  let deselectedCount = 0;
  await visitInSlices(baseline?.pages ?? [], (stored) => {
    const page = isUpgrade ? upgradePage(stored) : stored;
    const pair = listed.get(getPageKey(page.url));
    if (pair) pair.page ??= page;
    else if (isSelected(page) && !isObsolete(page)) absent.push(page);
    else if (isExistingPage(page)) deselectedCount += 1;
  });
  const isFallback = usesFallbackSource(previous?.sitemap_urls ?? [], map.metadata);
  return { map, previous, current, listed, absent, deselectedCount, isUpgrade, isFallback };
}

/** Selects the absent pages to request: those that have waited longest. */
export function planVerification(
  { absent, map, current }: BaselineMatch,
  now: Date,
): VerificationPlan {
  const getTime = (page: BaselinePage): number => Date.parse(page.verified_at ?? '') || 0;
  const select = (pages: BaselinePage[], count: number): string[] =>
    pages
      .map((page) => ({ url: page.url, time: getTime(page) }))
      .sort((a, b) => a.time - b.time)
      .slice(0, count)
      .map(({ url }) => url);
  const { unlisted = [], pending = [] } = Object.groupBy(absent.filter(isExistingPage), (page) =>
    page.unlisted && !page.unconfirmed ? 'unlisted' : 'pending',
  );
  // If only the seed page is left, and no sitemap confirms that, the rest of the site may be down.
  const { sitemap_details: documents = [], evidence } = map.metadata;
  const mayBeDown =
    map.links.length <= 1 &&
    !documents.some(({ outcome }) => outcome === 'read') &&
    (current.sitemap_urls.length > 0 ||
      (pending.length >= MIN_OUTAGE_PAGES && Boolean(evidence?.broken_links.length)));
  return {
    urls: [...select(pending, MAX_VERIFIED_PAGES), ...select(unlisted, MAX_REVERIFIED_PAGES)],
    controlUrls: selectControlUrls(
      mayBeDown ? pending : map.links,
      map.metadata.url,
      now.getTime(),
    ),
  };
}

/** Yields to the event loop between slices, so that a large site does not delay heartbeats. */
export async function visitInSlices<Item>(
  items: Iterable<Item>,
  visit: (item: Item) => void,
): Promise<void> {
  let count = 0;
  for (const item of items) {
    if (++count % SLICE_LENGTH === 0) await new Promise((resolve) => setTimeout(resolve));
    visit(item);
  }
}

/**
 * Returns a predicate for URLs that only previous versions listed: links that are not pages, and
 * the bare paths of queries that are now kept.
 */
function createObsoleteUrlFilter(links: readonly Link[]): (page: Link) => boolean {
  const bareKeys = new Set(
    links.flatMap(({ url }) => (url.includes('?') ? getPageKey(url.replace(/\?[^#]*/, '')) : [])),
  );
  return ({ url, source }) =>
    bareKeys.has(getPageKey(url)) || (source === 'page' && classifyLink(new URL(url)) !== 'page');
}

/** Drops the fields that another version computed differently, so that they are not compared. */
function upgradePage(page: BaselinePage): BaselinePage {
  return {
    ...page,
    fingerprint: undefined,
    status_code: undefined,
    final_status_code: undefined,
    removed: isExistingPage(page) ? undefined : true,
    inherited: true,
  };
}

/** Whether a known sitemap or robots.txt failed, and the map read no known sitemap instead. */
function usesFallbackSource(knownUrls: readonly string[], map: MapMetadata): boolean {
  const { sitemap_details: documents = [], diagnostics = [] } = map;
  const known = new Set(knownUrls);
  const isKnown = ({ url, parent }: SitemapDetail): boolean =>
    known.has(url) || known.has(parent ?? '');
  const hasFailed =
    documents.some((document) => document.outcome === 'failed' && isKnown(document)) ||
    diagnostics.some(({ code }) => code === 'robots_failed');
  return known.size > 0 && hasFailed && !documents.filter(isSitemapWithPages).some(isKnown);
}
