// A request can show that a page is gone, but not that it is new. A link from a source that no
// previous map has read may be an old page, so it enters a baseline without being reported.
import { isFeed, type DiagnosticCode, type Link } from '@mapmill/contracts';
import {
  getHost,
  hasEntries,
  hasReadInventory,
  isSitemapWithPages,
  type MapMetadata,
} from '../map-metadata.ts';

/**
 * A `source` of links, or:
 * - `followed_links`: no map has followed links.
 * - `failed_pages`: every map had pages whose links it could not read.
 * - `new_kinds`: hreflang alternates and subdomain sitemaps, which version 0.2.0 did not read.
 */
type UnreadCode = Link['source'] | 'followed_links' | 'failed_pages' | 'new_kinds';

/** The sources that no map of a series has read. It is stored as JSON. */
export interface UnreadSources {
  codes: UnreadCode[];
  sitemap_urls: string[];
}

const PAGE_ERROR_CODES = new Set<DiagnosticCode>([
  'page_blocked',
  'page_failed',
  'page_too_large',
  'browser_unavailable',
  'browser_failed',
  'pages_need_browser',
  'pages_not_expanded',
]);

export function listUnreadSources(map: MapMetadata): UnreadSources {
  const { coverage, truncated_by: cause, diagnostics = [], sitemap_details: documents = [] } = map;
  const isCrawled = coverage === 'links';
  const isInterrupted = cause === 'limit' || cause === 'timeout';
  const hasAllPages =
    (isCrawled || (map.page_status_code ?? 400) < 300) &&
    !isInterrupted &&
    !(isCrawled && cause === 'pages');
  const isUnread: Record<UnreadCode, boolean> = {
    sitemap: !documents.some(isSitemapWithPages) || cause === 'limit' || cause === 'sitemaps',
    inventory: !hasReadInventory(map) || isInterrupted,
    feed: !documents.some((item) => hasEntries(item) && isFeed(item.format)) || cause === 'limit',
    page: !hasAllPages,
    followed_links: !isCrawled || !hasAllPages,
    failed_pages: !hasAllPages || diagnostics.some(({ code }) => PAGE_ERROR_CODES.has(code)),
    new_kinds: isInterrupted,
  };
  return {
    codes: (Object.keys(isUnread) as UnreadCode[]).filter((code) => isUnread[code]),
    sitemap_urls: documents
      .filter(({ outcome }) => outcome !== 'read' && outcome !== 'duplicate')
      .map(({ url }) => url),
  };
}

export function updateUnreadSources(previous: UnreadSources, map: MapMetadata): UnreadSources {
  const current = listUnreadSources(map);
  const readUrls = getReadUrls(map);
  // Sitemaps that an unread index or robots.txt names have not been read before either.
  const hasNewSitemaps = previous.codes.includes('sitemap') || readsNewSitemap(previous, map);
  const urls = new Set([...previous.sitemap_urls, ...(hasNewSitemaps ? current.sitemap_urls : [])]);
  return {
    codes: previous.codes.filter((code) => current.codes.includes(code)),
    sitemap_urls: [...urls.difference(readUrls)],
  };
}

/**
 * Returns a predicate for the new links of `map` that may come from an unread source.
 * `knownSitemapUrls` and `knownLanguages` are those of the pages that the baseline already has.
 */
export function createUnreadSourceFilter(
  unread: UnreadSources,
  map: MapMetadata,
  knownSitemapUrls: readonly string[],
  knownLanguages: ReadonlySet<string | undefined>,
): (link: Link) => boolean {
  const codes = new Set(unread.codes);
  const nowRead = codes.difference(new Set(listUnreadSources(map).codes));
  if (readsNewSitemap(unread, map)) codes.add('sitemap');
  // Without a sitemap, a link with that source is a feed entry of version 0.1.0.
  if (!map.sitemap_details?.some(isSitemapWithPages)) codes.delete('sitemap');
  // In a crawl, the pages of a sitemap that is read for the first time have links of their own.
  const isCrawled = map.coverage === 'links';
  if (
    nowRead.has('failed_pages') ||
    (isCrawled && (codes.has('sitemap') || codes.has('followed_links')))
  )
    codes.add('page');

  const newHosts = new Set([...getReadUrls(map)].map(getHost)).difference(
    new Set([map.url ?? '', ...knownSitemapUrls].map(getHost)),
  );
  const isNewKind = ({ url, lang }: Link): boolean =>
    (lang !== undefined && !knownLanguages.has(lang)) || newHosts.has(getHost(url));
  return (link) => codes.has(link.source) || (codes.has('new_kinds') && isNewKind(link));
}

function readsNewSitemap(unread: UnreadSources, map: MapMetadata): boolean {
  return !getReadUrls(map).isDisjointFrom(new Set(unread.sitemap_urls));
}

function getReadUrls({ sitemap_details: documents = [] }: MapMetadata): Set<string> {
  return new Set(documents.filter(({ outcome }) => outcome === 'read').map(({ url }) => url));
}
