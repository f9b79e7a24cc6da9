import { isFeed, type Link, type UnconfirmedPage } from '@mapmill/contracts';
import { hasLimitation, isGone, type MapMetadata } from '../map-metadata.ts';
import { upgradeResult } from '../upgrade-result.ts';
import { listUnreadSources, updateUnreadSources, type UnreadSources } from './unread-sources.ts';

/** The last known state of a page. It is stored as JSON. */
export interface BaselinePage extends Link {
  /** The page is listed although it is gone or has moved. The entry prevents a second report. */
  removed?: true | undefined;
  /** The page responded after it had left the list. */
  unlisted?: true | undefined;
  unconfirmed?: Omit<UnconfirmedPage, 'site' | 'url'> | undefined;
  /** The time of the last verification request, which orders the rotation. */
  verified_at?: string | undefined;
  /** A previous version listed it, so it may be absent because it is a duplicate or a soft 404. */
  inherited?: true | undefined;
}

/** The metadata that a baseline keeps about the maps that it has seen. It is stored as JSON. */
export interface BaselineMetadata extends Pick<MapMetadata, 'url' | 'selection' | 'limitations'> {
  checks_pages: boolean;
  /** Null for no limit. Undefined if it is unknown. */
  max_depth?: number | null | undefined;
  /** The last map dropped URLs because of robots.txt. */
  has_disallowed: boolean;
  /** The sitemaps and indexes with entries, from the last map that had any. */
  sitemap_urls: string[];
  unread: UnreadSources;
}

/** Every page that a series of maps has listed and whose removal is not confirmed. */
export interface Baseline {
  metadata: BaselineMetadata;
  pages: BaselinePage[];
}

/** A map of a site, with the options that its metadata lacks. */
export interface SiteMap {
  metadata: MapMetadata;
  links: Link[];
  checkPages: boolean;
  /** Null for no limit. Undefined if it is unknown. */
  maxDepth?: number | null | undefined;
}

/**
 * The stored form of a baseline is an array with one part. Version 0.2.0 stored the newest map as
 * the first part, and the pages that it lacked in further parts, each with its map's metadata.
 */
export interface StoredBaselinePart {
  facts: BaselineMetadata | MapMetadata;
  links: BaselinePage[];
}

/** Whether the entry is a page of the site, as opposed to the record of a removal. */
export function isExistingPage(page: BaselinePage): boolean {
  return !page.removed && !isGone(page);
}

export function toStoredBaseline({ metadata, pages }: Baseline): StoredBaselinePart[] {
  return [{ facts: metadata, links: pages }];
}

/** Loads a stored baseline of any version. Undefined if `parts` is empty. */
export function loadBaseline(parts: readonly StoredBaselinePart[]): Baseline | undefined {
  const [first] = parts;
  if (!first) return undefined;
  if ('unread' in first.facts) return { metadata: first.facts, pages: first.links };

  const pages = parts.flatMap(({ links }) => links);
  const checkPages = pages.some((page) => page.status_code !== undefined);
  let metadata: BaselineMetadata | undefined;
  for (const { facts } of parts.toReversed()) {
    const map = upgradeResult(facts as MapMetadata);
    metadata = updateMetadata(metadata, { metadata: map, links: [], checkPages });
  }
  return metadata && { metadata, pages };
}

/** The baseline of a site that has only one map. */
export function createBaseline(map: SiteMap): Baseline {
  return { metadata: updateMetadata(undefined, map), pages: map.links };
}

export function updateMetadata(
  previous: BaselineMetadata | undefined,
  { metadata: map, checkPages, maxDepth }: SiteMap,
): BaselineMetadata {
  const sitemapUrls = (map.sitemap_details ?? [])
    .filter(({ entries, format }) => entries > 0 && !isFeed(format))
    .map(({ url }) => url);
  const keepsSitemaps = sitemapUrls.length === 0 && map.selection?.['sitemapMode'] !== 'skip';
  const unread = previous ? updateUnreadSources(previous.unread, map) : listUnreadSources(map);
  if (hasLimitation(map, 'fewer_sources') && !unread.codes.includes('new_kinds'))
    unread.codes.push('new_kinds');
  return {
    url: map.url,
    selection: map.selection,
    limitations: map.limitations,
    checks_pages: checkPages,
    max_depth: maxDepth,
    has_disallowed: map.diagnostics?.some(({ code }) => code === 'robots_disallowed') ?? false,
    sitemap_urls: keepsSitemaps ? (previous?.sitemap_urls ?? []) : sitemapUrls,
    unread,
  };
}
