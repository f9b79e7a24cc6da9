import { getSiteHost, MapmillError, type Seed } from '@mapmill/contracts';
import type { FetchError } from '@mapmill/http';
import { getDirectory, isSubdomain, Scope } from '@mapmill/urls';
import type { Downloader } from '../download/downloader.ts';
import type { Issue } from '../model/issue.ts';
import { usesPageLinks, type MapJob } from '../model/map-job.ts';
import type { SitemapCandidate } from '../model/sitemap-record.ts';
import { probeSite, type SiteProbe } from './probe-site.ts';
import { renderSeedPage } from './render-seed-page.ts';
import { getFallbackSeeds, getSeedDirectory } from './site-moves.ts';
import { getDeclaredSitemaps } from './sitemap-candidates.ts';

const MAX_MOVES = 3;

/** A site's actual location. */
export interface Site extends Readonly<Pick<SiteProbe, 'robots' | 'page'>> {
  /** The seed, on the site's actual origin. */
  readonly seed: URL;
  readonly scope: Scope;
  /** The seed's directory, or an empty string for the entire site. */
  readonly directory: string;
  /** Only the pages in `directory` are listed. */
  readonly isOnlyDirectory: boolean;
  /** The sitemaps that the site's previous host declares, if that host is still in scope. */
  readonly inheritedSitemaps: readonly SitemapCandidate[];
  /** Why `seed` differs from the URL that was given. */
  readonly issues: readonly Issue[];
}

/** One origin that was tried, with the downloader that has its connections and cookies. */
interface Attempt extends SiteProbe {
  seed: URL;
  scope: Scope;
  downloader: Downloader;
}

/**
 * Tries the seed, and then the origin at which the site turns out to be. Throws if there is none.
 * `openDownloader` closes the downloader that it returned before.
 */
export async function resolveSite(
  job: MapJob,
  openDownloader: (seed: URL) => Downloader,
): Promise<{ site: Site; downloader: Downloader }> {
  // robots.txt is read anyway, so as a seed it represents its site.
  const given = job.seed.url.pathname === '/robots.txt' ? new URL('/', job.seed.url) : job.seed.url;
  const triedHosts = new Set([getSiteHost(given)]);
  const canMoveTo = (url: URL): boolean =>
    triedHosts.size <= MAX_MOVES && !triedHosts.has(getSiteHost(url));
  async function trySeed(seed: URL, scope = new Scope(seed, job.options)): Promise<Attempt> {
    const downloader = openDownloader(seed);
    return { seed, scope, downloader, ...(await probeSite(downloader, seed, scope, canMoveTo)) };
  }

  const issues: Issue[] = [];
  let attempt = await trySeed(given);
  if (attempt.connectionError) {
    const error = attempt.connectionError;
    attempt = await findFallbackOrigin({ ...job.seed, url: given }, error, trySeed);
    issues.push(createReplacedIssue(job, given, attempt.seed, error));
  }

  let inheritedSitemaps: SitemapCandidate[] = [];
  let newDirectory: string | undefined;
  while (attempt.move) {
    const { seed, scope, robots, move } = attempt;
    newDirectory = move.directory;
    const message = `${seed.host} has moved to ${move.seed.host}${newDirectory ?? ''}, which was mapped instead.`;
    issues.push({ code: 'site_moved', url: move.seed.href, message });
    const staysInScope =
      !newDirectory && job.options.includeSubdomains && isSubdomain(move.seed, scope.site);
    inheritedSitemaps = staysInScope ? getDeclaredSitemaps(robots.timely) : [];
    triedHosts.add(getSiteHost(move.seed));
    attempt = await trySeed(move.seed, staysInScope ? scope : undefined);
  }

  const { seed, scope, robots, downloader } = attempt;
  const { filterByPath = false } = job.options;
  const page = await startRendering(attempt);
  const seedDirectory = page.timely ? getSeedDirectory(seed, page.timely) : getDirectory(seed);
  const directory = filterByPath ? seedDirectory : (newDirectory ?? seedDirectory);
  const isOnlyDirectory = directory !== '' && (filterByPath || newDirectory !== undefined);
  const site = { seed, scope, directory, isOnlyDirectory, robots, page, inheritedSitemaps, issues };
  return { site, downloader };
}

async function findFallbackOrigin(
  seed: Seed,
  error: FetchError,
  trySeed: (url: URL) => Promise<Attempt>,
): Promise<Attempt> {
  for (const url of error.kind === 'blocked' ? [] : getFallbackSeeds(seed)) {
    // Each origin that does not respond costs a full timeout, so only the same host is tried then.
    if (error.kind === 'timeout' && url.host !== seed.url.host) continue;
    const attempt = await trySeed(url);
    if (attempt.downloader.signal.aborted) break;
    if (!attempt.connectionError) return attempt;
  }
  throw createUnreachableError(seed.url, error);
}

function createReplacedIssue({ options }: MapJob, given: URL, used: URL, error: FetchError): Issue {
  const message = `${given.origin} could not be reached (${error.message}), so ${used.origin} was mapped instead.`;
  // A wrongly guessed scheme needs no warning, unless it hides a bad certificate or drops `headers`.
  const isNote = used.host === given.host && !options.headers && !error.isCertificateError;
  return { code: 'seed_replaced', url: used.href, message, isNote };
}

/** The browser runs while the sitemaps are read, unless the map must fail without one. */
async function startRendering({ page, scope, downloader }: Attempt): Promise<SiteProbe['page']> {
  const { job } = downloader;
  if (!usesPageLinks(job)) return page;
  const final = page.final.then((raw) => renderSeedPage(downloader, raw, scope));
  // A map that reaches its limit never awaits the page.
  final.catch(() => {});
  return { timely: job.options.browserMode === 'always' ? await final : page.timely, final };
}

/** The error of a map that got no response from `url`. */
export function createUnreachableError(url: URL, error: FetchError): MapmillError {
  if (error.kind === 'blocked') return new MapmillError('ADDRESS_BLOCKED', `${error.message}.`);
  return new MapmillError(
    'SITE_UNREACHABLE',
    `${url.origin} could not be reached: ${error.message}.`,
  );
}
