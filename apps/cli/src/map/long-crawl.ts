import type { MapProgress } from '@mapmill/contracts';

/** V8 flags that trade CPU time for memory, each with the number of pages from which it applies. */
const FLAGS_BY_PAGE_COUNT = [
  [1000, '--heap-growing-percent=40'],
  [20_000, '--optimize-for-size'],
] as const;

/** By default V8's heap grows to several times a crawl's live data. */
export function reduceMemoryForLongCrawl({ pages_found = 0 }: MapProgress): void {
  for (const [pageCount, flag] of FLAGS_BY_PAGE_COUNT) {
    if (pages_found >= pageCount) process.getBuiltinModule('node:v8').setFlagsFromString(flag);
  }
}
