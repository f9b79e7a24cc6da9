import { hash } from 'node:crypto';
import {
  classifyLink,
  decodeEscapes,
  isRoute,
  isSameSite,
  normalizePath,
  parseWebUrl,
  splitQuery,
  stripTrackingParameters,
} from '@mapmill/urls';
import type { PageRecord } from '../../model/page-record.ts';
import { FINGERPRINT_PREFIX } from '../../model/site-text.ts';
import { decodeText } from './html-tags.ts';
import type { MainContent } from './main-content.ts';
import { NOT_A_PAGE } from './resolve-anchors.ts';
import { LINE_BREAK } from './text-layout.ts';
import { stripVolatileText } from './volatile-text.ts';

const HASH_LENGTH = 16;
const MAX_VOLATILE_LINE_LENGTH = 120;
/** Cache busters, and the parameters of signed URLs, which change while the target does not. */
const VOLATILE_PARAMETER =
  /^(?:(?:_|ver|ts|timestamp|cb|cache_?bust\w*|nocache|rand(?:om)?|rnd|itok|token|sig(?:nature)?|expires|policy|key-pair-id|x-(?:amz|goog)-[\w-]+)(?:=|$)|(?:[tv]=)?\d{10,13}$)/i;
const REQUEST_ID = /\b(?:request|trace|ray|correlation|incident|error)[ -]?id\W{1,4}[\w.-]{8,}/i;
const PAGE_NUMBER = /\/page\/\d+\/?$/;
const FILE_VERSION = /^(?:v|t|version|hash)=/i;
const STATIC_FILE = /\.(?!php|aspx?|jsp|cgi)[a-z\d]{2,4}$/i;

/** Changes when a page's main text or link targets are edited. Undefined for a page without text. */
export function computeFingerprint(content: MainContent, base: URL): string | undefined {
  const text = normalizeText(content.text);
  if (!text) return undefined;
  const targets = content.hrefs.flatMap((href) => normalizeLinkTarget(href.trim(), base) ?? []);
  return FINGERPRINT_PREFIX + hashLines([text, ...targets]);
}

/**
 * Equal for pages that have the same content at different URLs. `contentHash` omits the page's
 * references to its own URL, which may be echoes of the request. They may also be constant, so
 * `verbatimHash` includes them, and is set only if there are any.
 *
 * Hrefs are hashed as written,
 * because a relative link resolves differently at each URL of a repeating path. Image sources
 * distinguish the pages of a gallery.
 */
export function computeContentHashes(
  title: string,
  content: MainContent,
  url: URL,
  base: URL,
): Pick<PageRecord, 'contentHash' | 'verbatimHash'> {
  // Duplicates come from one template, so only their short lines with numbers need normalisation.
  const text = content.textWithoutLinks
    .split(LINE_BREAK)
    .map((line) => line.trim())
    .filter(Boolean)
    .map((line) =>
      line.length <= MAX_VOLATILE_LINE_LENGTH && /\d/.test(line)
        ? stripVolatileText(line).replace(REQUEST_ID, '')
        : line,
    )
    .join('\n');
  const isOwnPath = createOwnPathMatcher(url, base);
  const hrefs = content.hrefs.filter((href) => !isOwnPath(href));
  if (!text && hrefs.length === 0) return {};
  const joinContent = (links: string[]) =>
    [title, text, ...links, ...content.mediaSources].join('\n');
  const stripped = stripOwnUrl(joinContent(hrefs.map(createRelativizer(url))), url);
  const verbatim = joinContent(content.hrefs.filter((href) => !isAnchor(href)));
  const verbatimHash = verbatim === stripped ? undefined : hashLines([verbatim]);
  return { contentHash: hashLines([stripped]), verbatimHash };
}

function isAnchor(href: string): boolean {
  return href.startsWith('#') && !isRoute(href);
}

function hashLines(lines: string[]): string {
  return hash('sha256', lines.join('\n')).slice(0, HASH_LENGTH);
}

function normalizeText(rawText: string): string {
  return stripVolatileText(decodeText(rawText))
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();
}

/** A same-site target has no origin, so that fingerprints are comparable between hosts. */
function normalizeLinkTarget(href: string, base: URL): string | undefined {
  if (/^(?:mailto|tel):/i.test(href)) return href;
  if (isAnchor(href) || NOT_A_PAGE.test(href)) return undefined;
  const url = parseWebUrl(href, base);
  if (!url) return undefined;
  const path = (isSameSite(url, base) ? '' : url.host) + normalizePath(url);
  const route = isRoute(url.hash) ? url.hash : '';
  if (url.search === '') return path + route;
  // The query of an action link often has a token that differs in each response.
  if (classifyLink(url) === 'action') return path;
  const isFile = STATIC_FILE.test(url.pathname);
  const parameters = splitQuery(stripTrackingParameters(url.search)).filter(
    (parameter) => !VOLATILE_PARAMETER.test(parameter) && !(isFile && FILE_VERSION.test(parameter)),
  );
  return (parameters.length > 0 ? `${path}?${parameters.join('&')}` : path) + route;
}

/** Returns a test for hrefs that lead to the path of `url`, with any query, page number or letter case. */
function createOwnPathMatcher(url: URL, base: URL): (href: string) => boolean {
  const getPathKey = ({ host, pathname, hash: fragment }: URL) =>
    (
      host +
      pathname.replace(PAGE_NUMBER, '/') +
      (isRoute(fragment) ? fragment.split('?', 1)[0] : '')
    ).toLowerCase();
  const ownKey = getPathKey(url);
  const lastSegment = /[\w.~-]*\/?$/.exec(url.pathname.slice(-32))![0].toLowerCase();
  return (href) => {
    if (isAnchor(href)) return true;
    // Parsing a URL is expensive, and most hrefs end differently from the page's path.
    const path = href.split(/[?#]/, 1)[0]!.trim().toLowerCase();
    const mayMatch = path.endsWith(lastSegment) || /^[./]*$/.test(path) || PAGE_NUMBER.test(path);
    const target = mayMatch ? URL.parse(href, base.href) : null;
    return target !== null && getPathKey(target) === ownKey;
  };
}

/** Returns a function that makes the hrefs below `url` relative, as a template may build them from it. */
function createRelativizer({ origin, pathname }: URL): (href: string) => string {
  const directory = pathname.endsWith('/') ? pathname : `${pathname}/`;
  const prefixes = directory === '/' ? [] : [directory, origin + directory];
  return (href) => href.slice(prefixes.find((prefix) => href.startsWith(prefix))?.length);
}

/** Removes the page's own URL, which error messages and share links repeat. */
function stripOwnUrl(text: string, { origin, pathname, search, hash: fragment }: URL): string {
  const paths = [pathname + search + fragment, pathname + search, pathname, fragment.slice(1)];
  const variants = paths
    .filter((path) => path.length > 1 && path.startsWith('/'))
    .flatMap((path) => [origin + path, path])
    .flatMap((variant) => [variant, decodeEscapes(variant), encodeURIComponent(variant)]);
  const echoes = [...new Set(variants)].filter((variant) => text.includes(variant));
  if (echoes.length === 0) return text;
  const alternatives = echoes.map((echo) => RegExp.escape(echo)).join('|');
  return text.replace(
    new RegExp(String.raw`(?<![\w/])(?:${alternatives})(?![\w/%-]|\.\w)`, 'g'),
    '',
  );
}
