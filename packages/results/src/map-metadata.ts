import {
  isFeed,
  type DiagnosticCode,
  type Link,
  type MapSummary,
  type SitemapDetail,
} from '@mapmill/contracts';
import { getPageKey } from '@mapmill/urls';

/** Links in batches, so that a stored run can be read one chunk at a time. */
export type LinkBatches = Iterable<readonly Link[]> | AsyncIterable<readonly Link[]>;

/**
 * A behaviour of the version that created a result:
 * - `feed_entries_unmarked`: feed entries have the source `sitemap`.
 * - `queries_stripped`: every query was removed by default.
 * - `rows_misparsed`: additional CSV cells and stray markup were parsed as part of a URL.
 * - `fewer_sources`: inventories, hreflang alternates and subdomain sitemaps were not read.
 * - `text_only_fingerprints`: fingerprints exclude link targets, so they differ from current ones.
 */
export type Limitation =
  | 'feed_entries_unmarked'
  | 'queries_stripped'
  | 'rows_misparsed'
  | 'fewer_sources'
  | 'text_only_fingerprints';

/** A map's summary. Every field is optional, since some formats and other tools omit fields. */
export type MapMetadata = { [Field in keyof MapSummary]?: MapSummary[Field] | undefined } & {
  /** Set by `upgradeResult`. */
  limitations?: Limitation[] | undefined;
};

/**
 * Codes that imply missing sitemap entries even if every document in `sitemap_details` was read.
 */
const SITEMAP_TRUNCATION_CODES = new Set<DiagnosticCode>([
  'limit_reached',
  'deadline_reached',
  'stopped',
  'robots_failed',
  'too_many_sitemaps',
  'sitemaps_too_deep',
  'entries_lost',
]);

export function hasLimitation({ limitations }: MapMetadata, limitation: Limitation): boolean {
  return limitations?.includes(limitation) ?? false;
}

export function hasReadInventory({ coverage, diagnostics = [] }: MapMetadata): boolean {
  return coverage === 'inventory' || diagnostics.some(({ code }) => code === 'inventory_used');
}

export function getHost(url: string): string {
  return getPageKey(url).replace(/[/?#].*/s, '');
}

/** Whether a check found that the page does not exist. */
export function isGone(link: Pick<Link, 'status_code' | 'soft_404'>): boolean {
  return link.status_code === 404 || link.status_code === 410 || link.soft_404 === true;
}

/** Whether page entries were read from the document, which may be a sitemap or a feed. */
export function hasEntries({ format, entries, outcome }: SitemapDetail): boolean {
  return format !== 'index' && entries > 0 && (outcome === 'read' || outcome === 'partial');
}

export function isSitemapWithPages(document: SitemapDetail): boolean {
  return hasEntries(document) && !isFeed(document.format);
}

/**
 * Returns a clause that explains why the map may lack sitemap entries, or undefined. Failed pages,
 * failed feeds and nonexistent sitemaps declared in robots.txt are ignored.
 */
export function findSitemapGap(map: MapMetadata): string | undefined {
  const { truncated, truncated_by: cause, diagnostics, sitemap_details: documents = [] } = map;
  const indexes = new Set(
    documents.filter(({ format }) => format === 'index').map(({ url }) => url),
  );
  const unreadDocument = documents.find(({ outcome, parent, format }) => {
    if (outcome === 'read' || outcome === 'duplicate' || isFeed(format)) return false;
    return outcome !== 'not_found' || indexes.has(parent ?? '');
  });

  const mayAffectOnlyPages = diagnostics && ['error', 'depth', 'pages'].includes(cause ?? '');
  if (truncated && !mayAffectOnlyPages) return `it was truncated${cause ? ` (${cause})` : ''}`;
  if (unreadDocument) return `it could not read ${unreadDocument.url} completely`;
  const truncation = diagnostics?.find(({ code }) => SITEMAP_TRUNCATION_CODES.has(code));
  return truncation && `it may lack sitemap entries (${truncation.code})`;
}
