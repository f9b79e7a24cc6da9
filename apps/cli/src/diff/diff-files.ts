import type { VerifiedDiff } from '@mapmill/contracts';
import { diffAndVerifyMaps } from '@mapmill/results';
import { UsageError } from '../failure.ts';
import { printDiff } from './diff-text.ts';
import type { DiffFlags } from './flags.ts';
import { diffSavedMaps, readSavedMap, type SavedMap } from './saved-map.ts';

export async function diffFiles(
  previousPath: string,
  currentPath: string,
  { format, ignoreHost, verify, ...requestFlags }: DiffFlags,
): Promise<void> {
  if (!verify && Object.keys(requestFlags).length > 0) {
    throw new UsageError('The options for requests need --verify: without it, diff makes none.');
  }
  const previous = await readSavedMap(previousPath);
  const current = await readSavedMap(currentPath);
  const diff = verify
    ? await verifyFiles(previous, current, { ...requestFlags, ignoreHost })
    : await diffSavedMaps(previous, current, { ignoreHost });
  await printDiff(diff, format);
}

async function verifyFiles(
  previous: SavedMap,
  current: SavedMap,
  flags: DiffFlags,
): Promise<VerifiedDiff> {
  const { resolveMapOptions } = await import('../map/options.ts');
  const { PageRequester } = await import('./page-requests.ts');
  // As in a crawl, robots.txt applies unless it is turned off. A user can wait, so nothing is deferred.
  const options = await resolveMapOptions({ ...flags, checkPages: true });
  const requester = new PageRequester(flags, options, { hasDeadline: false });
  const site = current.url ?? (current.links[0] ?? previous.links[0])?.url;
  const requestPages = site ? requester.forSite(site) : () => Promise.resolve([]);
  return diffAndVerifyMaps(previous, current, requestPages, flags);
}
