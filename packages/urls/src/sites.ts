import { getSiteHost } from '@mapmill/contracts';
import { decodeEscapes } from './escapes.ts';

const FILE_NAME = /\/[^/]*\.(?:html?|php|aspx?|jsp|cfm|xml|gz|txt|rss|rdf|atom)$/i;

export function isSameSite(a: URL, b: URL): boolean {
  return a.host === b.host || getSiteHost(a) === getSiteHost(b);
}

export function isSubdomain(url: URL, of: URL): boolean {
  return getSiteHost(url).endsWith(`.${getSiteHost(of)}`);
}

export function isHomePage(url: URL): boolean {
  return url.pathname === '/' && url.search === '';
}

/** The directory of `url`, without a trailing slash. It is empty for the root. */
export function getDirectory(url: URL): string {
  const path = url.pathname.replace(FILE_NAME, '');
  let end = path.length;
  while (path[end - 1] === '/') end -= 1;
  return path.slice(0, end);
}

/** Returns a predicate for paths that equal `directory` or are below it. */
export function createDirectoryMatcher(directory: string): (path: string) => boolean {
  const prefix = `${decodeEscapes(directory)}/`;
  return (path) => `${decodeEscapes(path)}/`.startsWith(prefix);
}

/** Whether `hostname`, as `URL` serialises it, is an IP address. */
export function isIpLiteral(hostname: string): boolean {
  return /^\[|^[\d.]+$/.test(hostname);
}
