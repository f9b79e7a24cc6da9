import { isSameSite } from '@mapmill/urls';
import type { RobotsFile } from '../download/robots-file.ts';
import type { SitemapCandidate } from '../model/sitemap-record.ts';

/** Probed in every directory and subdomain that may have its own sitemap. */
const COMMON_NAMES = [
  'sitemap.xml',
  'sitemap_index.xml',
  'sitemap-index.xml',
  'wp-sitemap.xml',
  'sitemap.txt',
  'sitemap.xml.gz',
];
/** Probed at the root and in the seed's own directory. */
const ROOT_NAMES = [
  ...COMMON_NAMES,
  'sitemap_index.xml.gz',
  'sitemapindex.xml',
  'sitemap/sitemap.xml',
];

export function getDeclaredSitemaps(file: RobotsFile | undefined): SitemapCandidate[] {
  return (
    file?.sitemaps.map(({ href }) => ({ href, parent: file.url.href, isDeclared: true })) ?? []
  );
}

export function getRootProbes({ origin }: URL, directory = ''): SitemapCandidate[] {
  return ROOT_NAMES.map((name) => createProbe(`${origin}${directory}/${name}`));
}

export function getCommonProbes({ origin }: URL, directory = ''): SitemapCandidate[] {
  return COMMON_NAMES.map((name) => createProbe(`${origin}${directory}/${name}`));
}

export function createProbe(href: string, parent: string | null = null): SitemapCandidate {
  return { href, parent, isDeclared: false };
}

/** A URL on the origin to probe: that of robots.txt, if it redirects to https or to `www.`. */
export function getHomeUrl(seed: URL, robots: RobotsFile | undefined): URL {
  return robots?.url.pathname === '/robots.txt' && isSameSite(robots.url, seed) ? robots.url : seed;
}
