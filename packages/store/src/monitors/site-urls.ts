import {
  createValidationError,
  MAX_BATCH_URLS,
  parseSeed,
  splitSeedCredentials,
  type MonitorUpdate,
} from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';

/** Returns the URL that identifies the site of `seed` within a monitor. */
export function parseSiteUrl(seed: string): string {
  return parseSeed(splitSeedCredentials(seed).url).url.href;
}

/** Applies `urls`, `remove_urls` and `add_urls`, in that order, to a monitor's `storedSeeds`. */
export function applySiteUpdate(
  storedSeeds: readonly string[],
  { urls, add_urls: added = [], remove_urls: removed = [] }: MonitorUpdate,
): string[] {
  const removedUrls = new Set(removed.map(parseSiteUrl));
  const kept = (urls ?? storedSeeds).filter((seed) => !removedUrls.has(parseSiteUrl(seed)));
  const seeds = [...kept, ...added];
  const siteCount = new Set(seeds.map(parseSiteUrl)).size;
  if (siteCount === 0) {
    const message = 'must leave at least one site';
    throw createValidationError([{ field: 'remove_urls', message }]);
  }
  if (siteCount > MAX_BATCH_URLS) {
    const message = `would give the monitor ${formatCount(siteCount, 'site')}, and the maximum is ${formatCount(MAX_BATCH_URLS, 'site')}`;
    throw createValidationError([{ field: 'add_urls', message }]);
  }
  return seeds;
}
