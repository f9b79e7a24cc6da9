import { stripWww } from '@mapmill/contracts';

/** Matches URLs whose variants can differ in more than the prefix, escapes and trailing slash. */
const NEEDS_NORMALIZATION = /[?#;(]|[./]\/|\/(?:index|[dD]efault)\./;
const INDEX_FILE =
  /\/(?:index\.(?:[psx]?html?|php\d?|aspx?|jsp|cfm|cgi)|[dD]efault\.(?:aspx?|html?))$/;
/** An escaped ASCII character, or a run of other escapes of which the first is in lower case. */
const NON_CANONICAL_ESCAPES =
  /%[0-7][\da-fA-F]|%(?:[a-f][\da-fA-F]|[89A-F][a-f])(?:%[89a-fA-F][\da-fA-F])*/g;
const NEEDS_NO_ESCAPE = /[\w\-.~!'()*]/;
/** A Java or PHP path parameter, or the segment that ASP.NET adds when it has no cookies. */
const SESSION_IN_PATH =
  /;(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|\/\((?:[A-Z]\([\w-]+\))+\)(?=\/|$)/gi;

/**
 * The identity of a page, from its serialised URL. It ignores the scheme, `www.`, a trailing dot in
 * the host, trailing or doubled slashes, index files, session IDs in the path, and optional
 * escapes.
 */
export function getPageKey(href: string): string {
  let key = stripWww(href.slice(href.indexOf('/') + 2));
  if (key.includes('%')) key = key.replace(NON_CANONICAL_ESCAPES, normalizeEscapes);
  if (!NEEDS_NORMALIZATION.test(key)) return stripTrailingSlash(key);

  const pathEnd = key.search(/[?#]|$/);
  const path = stripSessionId(key.slice(0, pathEnd))
    .replace(/^([^/]*)\.\//, '$1/')
    .replace(/\/{2,}/g, '/')
    .replace(INDEX_FILE, '');
  const rest = key.slice(pathEnd);
  return stripTrailingSlash(path) + (rest.includes('#') ? stripTrailingSlash(rest) : rest);
}

/** A path without the session id that a server wrote into it. */
export function stripSessionId(path: string): string {
  return path.includes(';') || path.includes('(') ? path.replace(SESSION_IN_PATH, '') : path;
}

function normalizeEscapes(escapes: string): string {
  const character = String.fromCharCode(Number.parseInt(escapes.slice(1, 3), 16));
  return NEEDS_NO_ESCAPE.test(character) ? character : escapes.toUpperCase();
}

function stripTrailingSlash(text: string): string {
  return text.endsWith('/') ? text.slice(0, -1) : text;
}
