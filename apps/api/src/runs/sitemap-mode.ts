import type { RunConfig } from '@mapmill/contracts';

/** Converts the two booleans of the task API and Firecrawl v1 to `sitemapMode`. */
export function toSitemapMode(
  ignoreSitemap: boolean,
  sitemapOnly: boolean,
): RunConfig['sitemapMode'] {
  if (ignoreSitemap) return 'skip';
  return sitemapOnly ? 'only' : 'include';
}
