import type { FetchError } from '@mapmill/http';
import { isHomePage, type Scope } from '@mapmill/urls';
import type { Downloader } from '../download/downloader.ts';
import { getSitemapOptions } from '../download/fetch-sitemap.ts';
import type { RobotsFile } from '../download/robots-file.ts';
import { usesSitemaps } from '../model/map-job.ts';
import { createEmptySeedPage, readSeedPage, type SeedPage } from './seed-page.ts';
import { detectDirectoryMove, detectRobotsMove, detectSeedMove, type Move } from './site-moves.ts';
import { getDeclaredSitemaps, getHomeUrl, getRootProbes } from './sitemap-candidates.ts';
import { waitUpTo } from './wait-up-to.ts';

/** How long declared sitemaps wait for the home page, unless it can change which URLs are listed. */
const HOME_PAGE_WAIT_MS = 5000;
/** The share of `timeout` for which one slow response may delay the sitemaps. */
const MAX_WAIT_SHARE = 1 / 3;
const MAX_PREFETCHED_SITEMAPS = 4;

/** The result of one of a map's first requests. */
interface FirstResponse<Value> {
  /** Undefined if the map went on without waiting for it. */
  timely: Value | undefined;
  final: Promise<Value>;
}

/** What robots.txt and the seed page show about one origin of a site. */
export interface SiteProbe {
  robots: FirstResponse<RobotsFile | undefined>;
  page: FirstResponse<SeedPage>;
  /** Set if the origin does not respond. */
  connectionError?: FetchError | undefined;
  move?: Move | undefined;
}

/** Requests robots.txt and the seed page together, and prefetches the first sitemaps. */
export async function probeSite(
  downloader: Downloader,
  seed: URL,
  scope: Scope,
  canMoveTo: (url: URL) => boolean,
): Promise<SiteProbe> {
  const { job, network, policy } = downloader;
  const { timeout = Infinity, maxSitemaps, search, language } = job.options;
  if (job.onlySitemap) return probeRobotsOnly(downloader, seed);
  const prefetchSitemap = (url: URL, isDeclared: boolean): void => {
    // The response for the seed is retained if it is a sitemap.
    if (!usesSitemaps(job) || url.href === seed.href || !scope.contains(url)) return;
    downloader.prefetch(url, getSitemapOptions({ isDeclared }));
  };
  const waitFor = async <Value>(timeoutMs: number, final: Promise<Value>) => ({
    timely: await waitUpTo(network.clock, timeoutMs, final),
    final,
  });

  const finalPage = readSeedPage(downloader, seed, scope);
  const finalRobots = downloader.getRobotsFile(seed);
  // Most sites have this sitemap, and requesting it now saves a round trip.
  if (!policy) prefetchSitemap(new URL('/sitemap.xml', seed), true);
  const first = await Promise.race([finalRobots, finalPage.then((page) => page.landing)]);
  const maxWaitMs = first.error?.isConnectionError ? Infinity : timeout * MAX_WAIT_SHARE;

  const robots = await waitFor(maxWaitMs, finalRobots);
  const robotsMove = robots.timely && detectRobotsMove(seed, robots.timely);
  if (robotsMove && canMoveTo(robotsMove.seed)) {
    return { robots, page: { timely: undefined, final: finalPage }, move: robotsMove };
  }

  const robotsError = getConnectionError(robots.timely, downloader);
  const declared = getDeclaredSitemaps(robots.timely).slice(0, MAX_PREFETCHED_SITEMAPS);
  const likely = declared.length > 0 ? declared : getRootProbes(getHomeUrl(seed, robots.timely));
  for (const { href, isDeclared } of robotsError ? [] : likely.slice(0, maxSitemaps)) {
    prefetchSitemap(scope.resolveAlias(new URL(href)), isDeclared);
  }

  const isPageOptional = declared.length > 0 && isHomePage(seed) && !search && !language;
  const page = await waitFor(
    Math.min(isPageOptional ? HOME_PAGE_WAIT_MS : Infinity, maxWaitMs),
    finalPage,
  );
  const move =
    page.timely &&
    (detectDirectoryMove(seed, robots.timely, page.timely) ?? detectSeedMove(seed, page.timely));
  // Under a policy, the page is not requested without robots.txt.
  const pageError = policy ? robotsError : page.timely?.landing.error;
  return {
    robots,
    page,
    connectionError: robotsError && pageError?.isConnectionError ? pageError : undefined,
    move: move && canMoveTo(move.seed) ? move : undefined,
  };
}

async function probeRobotsOnly(downloader: Downloader, seed: URL): Promise<SiteProbe> {
  const file = downloader.policy && (await downloader.getRobotsFile(seed));
  const page = createEmptySeedPage(seed);
  return {
    robots: { timely: undefined, final: Promise.resolve(undefined) },
    page: { timely: page, final: Promise.resolve(page) },
    connectionError: getConnectionError(file, downloader),
  };
}

function getConnectionError(
  file: RobotsFile | undefined,
  { policy }: Downloader,
): FetchError | undefined {
  if (file?.status !== null || !file.error?.isConnectionError) return undefined;
  // Under a policy this is the only request, and one reset does not prove that the host is down.
  const isTransient = file.error.kind === 'reset' || file.error.kind === 'timeout';
  return policy && isTransient ? undefined : file.error;
}
