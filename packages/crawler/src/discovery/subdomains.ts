import { getSiteHost } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { classifyLink, isSameSite, isSubdomain, type Scope } from '@mapmill/urls';
import type { Downloader } from '../download/downloader.ts';
import type { Issue } from '../model/issue.ts';
import type { SitemapCandidate } from '../model/sitemap-record.ts';
import type { SeedPage } from './seed-page.ts';
import { getCommonProbes, getDeclaredSitemaps, getHomeUrl } from './sitemap-candidates.ts';
import { waitUpTo } from './wait-up-to.ts';

const MAX_SUBDOMAINS = 20;
/** A subdomain whose robots.txt takes longer is reported as unreachable. */
const ROBOTS_WAIT_MS = 10_000;

export interface Subdomain {
  host: string;
  /** Those in its robots.txt. All candidates are probes, so that a missing one is no warning. */
  declared: SitemapCandidate[];
  /** Read only if no declared sitemap has pages. Empty if the host is unreachable. */
  fallback: SitemapCandidate[];
}

export type SubdomainOutcome = 'read' | 'no_sitemap' | 'unreachable';

/** Fetches the robots.txt of the subdomains that the seed page links to, in order of their links. */
export function findSubdomains(
  downloader: Downloader,
  scope: Scope,
  page: SeedPage,
): Promise<Subdomain[]> {
  const urls = new Map<string, URL>();
  const ownPrefix = `${page.url.origin}/`;
  for (const { loc } of page.links) {
    if (urls.size === MAX_SUBDOMAINS) break;
    if (loc.startsWith(ownPrefix)) continue;
    const url = scope.resolveAlias(new URL(loc));
    const isOtherHost = isSubdomain(url, scope.site) && !isSameSite(url, page.url);
    if (isOtherHost && classifyLink(url) === 'page') urls.getOrInsert(getSiteHost(url), url);
  }
  return Promise.all(urls.values().map((url) => probeSubdomain(downloader, url)));
}

async function probeSubdomain(downloader: Downloader, url: URL): Promise<Subdomain> {
  const { host } = url;
  const robots = await waitUpTo(
    downloader.network.clock,
    ROBOTS_WAIT_MS,
    downloader.getRobotsFile(url),
  );
  if (!robots || robots.status === null) return { host, declared: [], fallback: [] };
  const toProbe = (candidate: SitemapCandidate): SitemapCandidate => ({
    ...candidate,
    isDeclared: false,
    subdomain: host,
  });
  return {
    host,
    declared: getDeclaredSitemaps(robots).map(toProbe),
    fallback: getCommonProbes(getHomeUrl(url, robots)).map(toProbe),
  };
}

export function* getSubdomainIssues(
  outcomes: Map<string, SubdomainOutcome>,
): Generator<Issue, void> {
  const groups = Map.groupBy(outcomes.keys(), (host) => outcomes.get(host));
  for (const [outcome, code, clause] of [
    ['no_sitemap', 'subdomains_without_sitemap', 'No sitemap was found on'],
    ['unreachable', 'subdomains_unreachable', 'The sitemaps could not be fetched from'],
  ] as const) {
    const hosts = groups.get(outcome);
    if (!hosts) continue;
    const message = `${clause} ${formatCount(hosts.length, 'subdomain')} that the seed page links to: ${hosts.join(', ')}.`;
    yield { code, message, count: hosts.length, hosts, isNote: true };
  }
}
