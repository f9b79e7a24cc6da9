import type { ResolvedMapOptions, Seed } from '@mapmill/contracts';

/** The validated input of one map. */
export interface MapJob {
  seed: Seed;
  /** The `sitemap` option, or a local file. */
  onlySitemap: URL | undefined;
  options: ResolvedMapOptions;
  /** Maps with the same `group` share one allotment of CPU time and of large-page permits. */
  group: string;
}

export function usesPageLinks({ onlySitemap, options }: MapJob): boolean {
  return !onlySitemap && options.sitemapMode !== 'only';
}

export function usesSitemaps({ onlySitemap, options }: MapJob): boolean {
  return onlySitemap !== undefined || options.sitemapMode !== 'skip';
}

export function canFollowLinks(job: MapJob): boolean {
  return job.options.followLinks !== 'never' && usesPageLinks(job);
}
