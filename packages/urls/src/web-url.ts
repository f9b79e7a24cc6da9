import { MAX_URL_LENGTH } from '@mapmill/contracts';
import { stripSessionId } from './page-key.ts';

/** A number or a UUID identifies a record instead, as in `#/product?id=42`. */
const HEADING_QUERY = /\?id=(?!\d+$|[\da-f-]{24,}$)[^&]*$/i;

export const ABSOLUTE_URL = /^https?:\/\//i;

/**
 * Parses a published URL. Returns undefined if it must not be fetched or listed. U+FFFD marks bytes
 * that were invalid in the document's encoding.
 */
export function parseWebUrl(text: string, base: URL): URL | undefined {
  if (text === '' || text.length > MAX_URL_LENGTH || text.includes('\uFFFD')) return undefined;
  // Generators escape twice, or escape inside CDATA.
  const unescaped = text.includes('&')
    ? text.replace(/[\t\r\n]/g, '').replace(/&(?:amp;|#0*38;)+/g, '&')
    : text;
  // `URL.parse` parses the base even for an absolute URL.
  const url = URL.parse(unescaped, ABSOLUTE_URL.test(unescaped) ? undefined : base.href);
  if (!url || (url.protocol !== 'http:' && url.protocol !== 'https:')) return undefined;
  return url.username || url.password || url.href.length > MAX_URL_LENGTH ? undefined : url;
}

/** Trims the zero-width characters that are often pasted with a URL. */
export function trimZeroWidth(loc: string): string {
  const isInvisible = (index: number) =>
    '\u200B\u200E\u200F\u202A\u202C\u2060'.includes(loc[index] ?? ' ');
  let [start, end] = [0, loc.length];
  while (isInvisible(start)) start += 1;
  while (end > start && isInvisible(end - 1)) end -= 1;
  return loc.slice(start, end);
}

export function isRoute(fragment: string): boolean {
  return /^#[/!]./.test(fragment) && fragment !== '#!/';
}

/** Removes a heading anchor from a hash route: `#/page?id=heading` (docsify) or `#/page#heading`. */
export function stripRouteAnchor(href: string): string {
  const start = href.indexOf('#');
  if (start === -1 || !isRoute(href.slice(start))) return href;
  const route = href.slice(start + 1).split('#', 1)[0]!;
  return href.slice(0, start + 1) + route.replace(HEADING_QUERY, '');
}

/** The path of a serialised URL. */
export function getPath(href: string): string {
  return href.slice(href.indexOf('/', 'https://'.length)).split(/[?#]/, 1)[0] ?? '/';
}

export function stripFragment(href: string): string {
  const start = href.indexOf('#');
  return start === -1 ? href : href.slice(0, start);
}

/** The listed form of a path: without a session ID or a doubled leading slash. */
export function normalizePath({ pathname }: URL): string {
  return stripSessionId(pathname).replace(/^\/*/, '/');
}
