import type { SitemapFormat } from './diagnostic-codes.ts';
import type { Coverage, SitemapDetail } from './map-result.ts';

export function isFeed(format: SitemapFormat | null): boolean {
  return format === 'rss' || format === 'rdf' || format === 'atom';
}

/**
 * Whether an untruncated map is complete: `coverage` is `links`, `sitemap` or `inventory`, and every child of a
 * sitemap index was read.
 */
export function isComplete(coverage: Coverage | null, details: SitemapDetail[]): boolean {
  const indexes = new Set(details.filter(({ format }) => format === 'index').map(({ url }) => url));
  const hasUnreadChild = details.some(
    ({ parent, outcome }) =>
      parent !== null && indexes.has(parent) && outcome !== 'read' && outcome !== 'duplicate',
  );
  return (
    (coverage === 'links' || coverage === 'sitemap' || coverage === 'inventory') && !hasUnreadChild
  );
}
