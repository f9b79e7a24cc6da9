import { stripWww, type Seed } from '@mapmill/contracts';
import type { Redirect } from '@mapmill/http';
import {
  classifyLink,
  createDirectoryMatcher,
  getDirectory,
  isIpLiteral,
  isSameSite,
} from '@mapmill/urls';
import type { RobotsFile } from '../download/robots-file.ts';
import type { SeedPage } from './seed-page.ts';

/** A site's new location. */
export interface Move {
  seed: URL;
  /** Set if the site is now only this directory of its new host. */
  directory?: string;
}

/** A site has moved if its robots.txt redirects to that of another host. */
export function detectRobotsMove(seed: URL, { url }: RobotsFile): Move | undefined {
  if (isSameSite(url, seed) || url.pathname !== '/robots.txt') return undefined;
  return { seed: new URL(url.origin + seed.pathname + seed.search) };
}

/** A site has moved if the seed redirects permanently to the root of another host. */
export function detectSeedMove(seed: URL, { landing }: SeedPage): Move | undefined {
  for (const { to, permanent } of landing.redirects) {
    if (isSameSite(to, seed)) continue;
    if (!permanent) return undefined;
    if (to.pathname === '/') return { seed: new URL(to.origin) };
  }
  return undefined;
}

/** A site has moved if robots.txt and the seed both redirect permanently into one directory. */
export function detectDirectoryMove(
  seed: URL,
  robots: RobotsFile | undefined,
  { landing }: SeedPage,
): Move | undefined {
  const findPermanentTarget = (redirects: Redirect[] = []): URL | undefined => {
    const offSite = redirects.find(({ to }) => !isSameSite(to, seed));
    return offSite?.permanent ? offSite.to : undefined;
  };
  const robotsTarget = findPermanentTarget(robots?.redirects);
  const seedTarget = findPermanentTarget(landing.redirects);
  if (!robotsTarget || !seedTarget || !isSameSite(robotsTarget, seedTarget)) return undefined;
  const directory = getDirectory(robotsTarget);
  const isInDirectory = directory !== '' && createDirectoryMatcher(directory)(seedTarget.pathname);
  // A sign-in page also receives the redirects of every path.
  const isPage = classifyLink(seedTarget) === 'page';
  return isInDirectory && isPage ? { seed: seedTarget, directory } : undefined;
}

/** The seed's own directory, or the one to which it redirects permanently within the site. */
export function getSeedDirectory(seed: URL, { landing, isSitemap }: SeedPage): string {
  if (isSitemap) return '';
  const { url, redirects } = landing;
  const directory = getDirectory(seed);
  const hasMoved = isSameSite(url, seed) && redirects.every((redirect) => redirect.permanent);
  if (!directory || !hasMoved || createDirectoryMatcher(directory)(url.pathname)) return directory;
  return getDirectory(url) || directory;
}

/** The URLs to try if the seed is unreachable: with or without `www.`, and any guessed scheme. */
export function getFallbackSeeds({ url, schemeGuessed }: Seed): URL[] {
  const { hostname } = url;
  const hasVariant =
    hostname.includes('.') && !isIpLiteral(hostname) && !hostname.endsWith('.localhost');
  const variant = new URL(url);
  variant.hostname = stripWww(hostname) === hostname ? `www.${hostname}` : stripWww(hostname);

  const sameScheme = hasVariant ? [variant] : [];
  if (!schemeGuessed) return sameScheme;
  const otherScheme = [url, ...sameScheme].map((original) => {
    const other = new URL(original);
    other.protocol = url.protocol === 'https:' ? 'http:' : 'https:';
    return other;
  });
  return [...otherScheme.slice(0, 1), ...sameScheme, ...otherScheme.slice(1)];
}
