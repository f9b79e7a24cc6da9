import { isUtf8 } from 'node:buffer';
import type { IncomingHttpHeaders } from 'node:http';
import { parseWebUrl } from '@mapmill/urls';
import { readLanguageTag } from '../language-tag.ts';
import type { Attributes } from './html-tags.ts';
import { readRefresh, type Refresh } from './redirect-stub.ts';

const MAX_LINKED_SITEMAPS = 20;
const MAX_TRANSLATIONS = 1000;
const MAX_ASSETS = 100;
const FEED_TYPE = /^application\/(?:rss|atom|rdf)\+xml/i;
const HEADER_LINK = /<([^<>]*)>([^<]*)/g;
const HEADER_PARAMETER = /;\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^\s;,]*))/g;
/**
 * A prefix such as "googlebot:" scopes the following directives. Some directives have a colon too.
 */
const AGENT_PREFIX = /^(?!max-|unavailable_after)([a-z][\w-]*)\s*:/;

const PAGINATION_RELATIONS = new Set(['next', 'prev', 'previous']);

interface LanguageLink {
  href: string;
  hreflang: string;
}

/** The indexing metadata of a response that is not HTML, such as a PDF. */
export function parseResponseHeaders(
  headers: IncomingHttpHeaders,
  url: URL,
): { noindex: boolean; canonical: URL | undefined } {
  const { noindex, canonical = '' } = new PageMetadata(headers, url);
  return { noindex, canonical: parseWebUrl(canonical, url) };
}

/** The metadata in a page's headers, `<meta>` and `<link>` elements, with unresolved hrefs. */
export class PageMetadata {
  readonly sitemaps: string[] = [];
  readonly feeds: string[] = [];
  /** From `<link rel="alternate" hreflang>` and the `Link` header. */
  readonly alternates: LanguageLink[] = [];
  /** From `<a hreflang>`. */
  readonly anchorLanguages: LanguageLink[] = [];
  /** From `<link rel="next">` and `<link rel="prev">`. */
  readonly paginationHrefs: string[] = [];
  /** The hrefs of scripts and other `<link>` elements, which identify the page's software. */
  readonly assets: string[] = [];
  generators = '';
  canonical: string | undefined;
  description: string | undefined;
  contentLanguage: string | undefined;
  refresh: Refresh | undefined;
  noscriptRefresh: Refresh | undefined;
  noindex = false;
  nofollow = false;

  constructor(headers: IncomingHttpHeaders, url: URL) {
    this.refresh = readRefresh(decodeHeader(headers.refresh));
    this.contentLanguage = readLanguageTag(headers['content-language']);
    for (const line of [headers['x-robots-tag'] ?? []].flat()) this.#readRobots(line, 'robots');
    for (const [, href = '', rest = ''] of decodeHeader(headers.link).matchAll(HEADER_LINK)) {
      const link = new Map([['href', parseWebUrl(href, url)?.href]]);
      for (const [, name = '', quoted, token] of rest.matchAll(HEADER_PARAMETER)) {
        link.set(name.toLowerCase(), quoted ?? token);
      }
      this.readLink(link, true);
    }
  }

  readLink(attributes: Attributes, isInHead: boolean): void {
    const href = attributes.get('href')?.trim();
    if (!href) return;
    const relations = attributes.get('rel')?.toLowerCase().split(/\s+/) ?? [];
    const hreflang = attributes.get('hreflang');
    if (relations.includes('sitemap')) addUpTo(MAX_LINKED_SITEMAPS, this.sitemaps, href);
    else if (FEED_TYPE.test(attributes.get('type') ?? '')) {
      addUpTo(MAX_LINKED_SITEMAPS, this.feeds, href);
    } else if (relations.includes('canonical')) {
      if (isInHead) this.canonical ??= href;
    } else if (hreflang !== undefined && relations.includes('alternate')) {
      if (!href.startsWith('#')) addUpTo(MAX_TRANSLATIONS, this.alternates, { href, hreflang });
    } else if (relations.some((relation) => PAGINATION_RELATIONS.has(relation))) {
      addUpTo(MAX_ASSETS, this.paginationHrefs, href);
    } else this.addAsset(href);
  }

  addAnchorLanguage(href: string, hreflang: string): void {
    if (!href.startsWith('#')) addUpTo(MAX_TRANSLATIONS, this.anchorLanguages, { href, hreflang });
  }

  readMeta(attributes: Attributes, isInNoscript: boolean): void {
    const name = (attributes.get('http-equiv') ?? attributes.get('name'))?.trim().toLowerCase();
    const content = attributes.get('content') ?? '';
    if (name === 'robots' || name === 'googlebot' || name === 'mapmill')
      this.#readRobots(content, name);
    else if (name === 'description') this.description ||= content;
    else if (name === 'generator') this.generators += `${content}\n`;
    else if (name === 'content-language') this.contentLanguage = readLanguageTag(content);
    else if (name === 'refresh' && isInNoscript) this.noscriptRefresh ??= readRefresh(content);
    else if (name === 'refresh') this.refresh ??= readRefresh(content);
  }

  addAsset(href: string): void {
    addUpTo(MAX_ASSETS, this.assets, href);
  }

  /** `noindex` reports what Google indexes, whereas `nofollow` controls what mapmill fetches. */
  #readRobots(value: string, defaultAgent: string): void {
    let agent = defaultAgent;
    for (const part of value.toLowerCase().split(',')) {
      const [prefix = '', name] = AGENT_PREFIX.exec(part.trim()) ?? [];
      agent = name ?? agent;
      const directives = part.trim().slice(prefix.length).trim();
      if (agent === 'robots' || agent === 'googlebot')
        this.noindex ||= /^none$|\bnoindex\b/.test(directives);
      if (agent === 'robots' || agent === 'mapmill')
        this.nofollow ||= /^none$|\bnofollow\b/.test(directives);
    }
  }
}

/** Node decodes header bytes as Latin-1, but servers send URLs in UTF-8. */
function decodeHeader(value: string | string[] = ''): string {
  const text = value.toString();
  if (!/[\x80-\xff]/.test(text)) return text;
  const bytes = Buffer.from(text, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : text;
}

function addUpTo<Item>(limit: number, list: Item[], item: Item): void {
  if (list.length < limit) list.push(item);
}
