import { getPageKey, getSequenceKey, splitQuery } from '@mapmill/urls';
import { getContentHashes, type PageResult } from '../model/page-record.ts';
import { HashTable } from './hash-table.ts';

const MAX_ANCESTORS = 40;
const MAY_BE_NUMBERED = /\?|\d\/?$/;
const QUERY_TOKEN_SEPARATOR = /[&;=,|+~]|%2c|%7c|%20/;

/** Finds the pages that repeat the content of a previous page under a related URL. */
export class DuplicateIndex {
  readonly #signatures = new HashTable();

  /**
   * Adds a page. Returns whether it is a duplicate: a previous page has the same content, and is
   * among `getRelatedUrls()`, differs only in letter case, query order or page number, or has a URL that this
   * one extends.
   */
  add(page: PageResult, getRelatedUrls: () => string[]): boolean {
    const { url } = page;
    let isRepeated = false;
    let isVariant = false;
    for (const hash of getContentHashes(page)) {
      if (this.#addKey(hash)) isRepeated = true;
      if (this.#addKey(hash + foldUrl(url))) isVariant = true;
      if (MAY_BE_NUMBERED.test(url) && this.#addKey(`${hash} ${getSequenceKey(url)}`))
        isVariant = true;
    }
    // Nearly every page has new content, which makes the comparison of URLs unnecessary.
    if (!isRepeated || isVariant) return isVariant;
    return this.hasContentOf(page, [...getRelatedUrls(), ...getAncestors(url)]);
  }

  /** Whether a page that was added under one of `urls` has the content of `page`. */
  hasContentOf(page: PageResult, urls: string[]): boolean {
    return getContentHashes(page).some((hash) =>
      urls.some((url) => this.#signatures.get(hash + foldUrl(url)) !== 0),
    );
  }

  /** Returns whether `key` was present. */
  #addKey(key: string): boolean {
    const isPresent = this.#signatures.get(key) !== 0;
    this.#signatures.setCurrent(1);
    return isPresent;
  }
}

/** A page key without letter case and without the order of the query's names and values. */
function foldUrl(url: string): string {
  const [path = '', query] = getPageKey(url).toLowerCase().split('?', 2);
  return query ? `${path}?${query.split(QUERY_TOKEN_SEPARATOR).sort().join('&')}` : path;
}

/** The URLs that `url` extends: with a shorter query, with none, and with a shorter path. */
export function getAncestors(url: string): string[] {
  const key = getPageKey(url);
  return generateAncestors(url)
    .take(MAX_ANCESTORS)
    .filter((ancestor) => getPageKey(ancestor) !== key)
    .toArray();
}

function* generateAncestors(url: string): Generator<string, void> {
  const { origin, pathname, search, hash } = new URL(url);
  // Routes of one app share a path, and an app renders its default route at the bare path.
  if (hash) {
    yield origin + pathname + search;
    return;
  }
  if (search) yield origin + pathname;
  for (let end = pathname.length; (end = pathname.lastIndexOf('/', end - 1)) > 0;) {
    yield origin + pathname.slice(0, end);
  }
  if (pathname !== '/') yield `${origin}/`;
  const parameters = splitQuery(search);
  for (const index of parameters.length > 1 ? parameters.keys() : []) {
    yield `${origin}${pathname}?${parameters.toSpliced(index, 1).join('&')}`;
  }
  const lastValue = /(?:,|%2c)(?:(?!%2c)[^,&=])*$/i.exec(search);
  if (lastValue) yield origin + pathname + search.slice(0, lastValue.index);
}
