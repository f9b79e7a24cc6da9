import type { SitemapFormat } from '@mapmill/contracts';
import { detach } from '../../model/site-text.ts';

export const ROOT_FORMATS = new Map<string, SitemapFormat>([
  ['urlset', 'urlset'],
  ['sitemapindex', 'index'],
  ['rss', 'rss'],
  ['rdf', 'rdf'],
  ['feed', 'atom'],
]);

export type Field =
  | 'loc'
  | 'title'
  | 'lastmod'
  | 'changefreq'
  | 'priority'
  | 'guid'
  | 'origLink'
  | 'published';

const SITEMAP_FIELDS = new Map<string, Field>([
  ['loc', 'loc'],
  ['lastmod', 'lastmod'],
  ['changefreq', 'changefreq'],
  ['priority', 'priority'],
]);

const FEED_FIELDS = new Map<string, Field>([
  ['link', 'loc'],
  ['origlink', 'origLink'],
  ['guid', 'guid'],
  ['id', 'guid'],
  ['title', 'title'],
  ['updated', 'lastmod'],
  ['modified', 'lastmod'],
  ['pubdate', 'published'],
  ['published', 'published'],
  ['issued', 'published'],
  ['date', 'published'],
]);

/** The case-insensitive meaning of an element name. */
export interface Element {
  name: string;
  prefix: string;
  local: string;
  sitemapField: Field | undefined;
  feedField: Field | undefined;
}

const MAX_CACHED_NAMES = 64;
const MAX_NAME_LENGTH = 100;

/** A document repeats a few names. A linear search is faster than hashing each slice. */
export class ElementCache {
  readonly #cache: Element[] = [];

  get(rawName: string): Element {
    for (const element of this.#cache) {
      if (element.name.length === rawName.length && element.name === rawName) return element;
    }
    const name = detach(rawName.slice(0, MAX_NAME_LENGTH));
    const lowerCase = name.toLowerCase();
    const colon = lowerCase.indexOf(':');
    const local = lowerCase.slice(colon + 1);
    const element = {
      name,
      prefix: lowerCase.slice(0, colon + 1),
      local,
      sitemapField: SITEMAP_FIELDS.get(local),
      feedField: FEED_FIELDS.get(local),
    };
    if (this.#cache.length < MAX_CACHED_NAMES) this.#cache.push(element);
    return element;
  }
}
