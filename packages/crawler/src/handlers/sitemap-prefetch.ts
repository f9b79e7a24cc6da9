import { MAX_CONNECTIONS_PER_HOST } from '@mapmill/http';
import type { PrefetchLimits } from '../state/request-queue.ts';

const MIB = 1024 * 1024;
/** More than one host allows, so that a connection that becomes free finds a request waiting. */
export const MAX_CONCURRENCY = MAX_CONNECTIONS_PER_HOST + 8;
const MAX_DISTANCE = 1000;
/** How many documents are opened before one has shown how many `limit` will need. */
const INITIAL_CONCURRENCY = { min: 4, max: 8, linksPerDocument: 2000 };
/** Small documents are buffered entirely, to hide round trips. Large ones would only fill the heap. */
const PREFETCH_BYTES = {
  smallDocuments: { limit: 8 * MIB, perRemainingLink: 400 },
  largeDocuments: { limit: MIB, perRemainingLink: 16 },
  max: 32 * MIB,
};

interface SitemapStatistics {
  /** How many more links could end the map, now and when the first sitemap was requested. */
  remainingLinks: number;
  initialLinks: number;
  /** How many more documents `maxSitemaps` allows. */
  remainingDocuments: number;
  /** How many documents with pages have been processed. */
  urlsetCount: number;
  averageBytes: number;
}

/** Prefetches no more than `limit` is likely to need, unless the head of the queue is stalled. */
export function getSitemapPrefetchLimits(
  statistics: SitemapStatistics,
  stallCount: number,
): PrefetchLimits {
  const { remainingLinks, initialLinks, remainingDocuments, urlsetCount, averageBytes } =
    statistics;
  const { min, max, linksPerDocument } = INITIAL_CONCURRENCY;
  let neededCount = Math.max(min, Math.min(max, Math.ceil(remainingLinks / linksPerDocument)));
  if (remainingLinks === Infinity) neededCount = Infinity;
  else if (urlsetCount > 0) {
    neededCount = Math.ceil((remainingLinks * urlsetCount) / (initialLinks - remainingLinks)) + 1;
  }

  const areSmall = urlsetCount > 0 && averageBytes < MIB;
  const { limit, perRemainingLink } =
    PREFETCH_BYTES[areSmall ? 'smallDocuments' : 'largeDocuments'];
  const bytes = Math.min(limit, (remainingLinks + 1000) * perRemainingLink) * 4 ** stallCount;
  return {
    concurrency: remainingLinks === 0 ? 0 : Math.min(MAX_CONCURRENCY, neededCount + stallCount),
    distance: Math.min(MAX_DISTANCE, remainingDocuments),
    bytes: Math.min(PREFETCH_BYTES.max, bytes),
  };
}
