import { classifyLink, getDirectory, isSameSite, replaceOrigin } from '@mapmill/urls';
import type { Downloader } from '../download/downloader.ts';
import type { RobotsFile } from '../download/robots-file.ts';
import type { SitemapCandidate } from '../model/sitemap-record.ts';
import type { Site } from './resolve-site.ts';
import type { SeedPage } from './seed-page.ts';
import {
  createProbe,
  getCommonProbes,
  getDeclaredSitemaps,
  getHomeUrl,
  getRootProbes,
} from './sitemap-candidates.ts';

const MAX_DIRECTORIES = 8;
const MAX_ANCHORS_PER_KIND = 5;
/** The text of a link to a sitemap whose URL, such as /sitemap.php, could be that of a page. */
const XML_SITEMAP = /^(?:xml[ -]site ?map|site ?map[ -]\(?xml\)?)$/i;

/** The candidates for a site's sitemaps, in the order in which they are listed. */
interface SitemapPlan {
  primary: SitemapCandidate[];
  /** Read only if no declared sitemap has pages. */
  getFallback: () => SitemapCandidate[];
}

export async function planSitemaps(
  site: Site,
  downloader: Downloader,
  robots: RobotsFile | undefined,
  page: SeedPage | undefined,
): Promise<SitemapPlan> {
  const { seed } = site;
  const home = getHomeUrl(seed, robots);
  const directory = getDirectory(seed);
  const declared = [...getDeclaredSitemaps(robots), ...site.inheritedSitemaps];
  const nearSeed = [
    ...(page?.isSitemap ? [{ href: seed.href, parent: null, isDeclared: true }] : []),
    ...(directory ? getRootProbes(home, directory) : []),
    ...(page ? getDirectoryProbes(page.url) : []),
    ...getDirectoryProbes(new URL(home.origin + seed.pathname)),
    ...(page ? await findLandingSitemaps(home, downloader, declared, page.url) : []),
  ];
  return {
    // A probe that the site also declares keeps its position, and is read as a declared sitemap.
    primary: [
      ...nearSeed.map((probe) => declared.find(({ href }) => href === probe.href) ?? probe),
      ...declared,
    ],
    getFallback: () => [...getRootProbes(home), ...(page ? getPageCandidates(site, page) : [])],
  };
}

/** Probes in the directory of `url` and its ancestors except the root, the deepest first. */
function getDirectoryProbes(url: URL): SitemapCandidate[] {
  const segments = getDirectory(url)
    .split('/')
    .slice(1, MAX_DIRECTORIES + 1);
  return segments
    .map((_, depth) => `/${segments.slice(0, depth + 1).join('/')}`)
    .reverse()
    .flatMap((directory) => getCommonProbes(url, directory));
}

/** The seed may redirect to a subdomain, or to a `www.` host to which only the home page is forwarded. */
async function findLandingSitemaps(
  home: URL,
  downloader: Downloader,
  declared: SitemapCandidate[],
  landing: URL,
): Promise<SitemapCandidate[]> {
  const isSubdomain = !isSameSite(landing, home);
  if (landing.origin === home.origin || (!isSubdomain && declared.length > 0)) return [];
  const own = getDeclaredSitemaps(await downloader.getRobotsFile(landing));
  return own.length === 0 && isSubdomain ? getRootProbes(landing) : own;
}

function getPageCandidates({ scope }: Site, page: SeedPage): SitemapCandidate[] {
  const { url, content, links, sitemaps, feeds } = page;
  const anchors = Map.groupBy(
    links
      .map(({ loc, title = '' }) => ({ link: scope.resolveAlias(new URL(loc)), title }))
      .filter(({ link }) => scope.contains(link)),
    ({ link, title }) => (XML_SITEMAP.test(title) ? 'sitemap' : classifyLink(link)),
  );
  const getAnchors = (kind: 'sitemap' | 'feed'): URL[] =>
    (anchors.get(kind) ?? []).slice(0, MAX_ANCHORS_PER_KIND).map(({ link }) => link);
  const ownFeeds = feeds.map((feed) =>
    scope.isPlaceholderHost(feed) ? replaceOrigin(feed, url) : feed,
  );
  return [
    ...getRootProbes(url),
    ...(content?.softwareSitemaps ?? []).map(({ href }) => createProbe(href)),
    ...sitemaps.map(({ href }) => ({ href, parent: url.href, isDeclared: true })),
    ...[...getAnchors('sitemap'), ...ownFeeds, ...getAnchors('feed')].map(({ href }) =>
      createProbe(href, url.href),
    ),
  ];
}
