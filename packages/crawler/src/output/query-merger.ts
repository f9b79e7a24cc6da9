import type { ResolvedMapOptions } from '@mapmill/contracts';
import {
  MAX_MERGED_QUERIES,
  getPageKey,
  classifyQuery,
  stripTrackingParameters,
  stripViewParameters,
} from '@mapmill/urls';
import { detach } from '../model/site-text.ts';
import { ExampleCounter } from '../model/example-counter.ts';
import type { EntryUrl } from './entry-urls.ts';

/** The total length of the buffered queries. Beyond it, the oldest paths are evicted. */
const MAX_BUFFERED_LENGTH = 8 * 1024 * 1024;
const OVERHEAD_LENGTH = 300;

/** A query that was merged into its path, and is still listed if the path gets many more. */
interface MergedQuery<Item> {
  href: string;
  item: Item;
}

/** Applies `ignoreQueryParameters`. `Item` is whatever the caller needs to list a page later. */
export class QueryMerger<Item> {
  readonly #mode: ResolvedMapOptions['ignoreQueryParameters'];
  /** For each path, its different queries so far, or `many` once they name pages. */
  readonly #paths = new Map<string, Map<string, MergedQuery<Item>> | 'many'>();
  readonly #merged = new ExampleCounter();
  #bufferedLength = 0;

  constructor(mode: ResolvedMapOptions['ignoreQueryParameters']) {
    this.#mode = mode;
  }

  /** The query to list for a URL. `listNow` gets the merged ones that turn out to be pages. */
  selectQuery(
    url: EntryUrl,
    createItem: () => Item,
    listNow: (href: string, item: Item) => void,
  ): string {
    const { origin, path, route } = url;
    if (this.#mode === false) return url.search;
    const search = stripTrackingParameters(url.search);
    if (search === '') return '';
    if (this.#mode === true) {
      this.#merged.add(url.published);
      return '';
    }
    const role = classifyQuery(path, search);
    if (role !== 'unknown') return role === 'names_page' ? search : '';

    const key = detach(getPageKey(origin + path));
    const queries = this.#paths.get(key) ?? new Map<string, MergedQuery<Item>>();
    if (queries === 'many') return search;
    const name = stripViewParameters(search).sort().join('&');
    if (queries.has(name)) return '';
    if (queries.size < MAX_MERGED_QUERIES) {
      const href = origin + path + search + route;
      this.#paths.set(key, queries.set(name, { href, item: createItem() }));
      this.#addLength(href.length + OVERHEAD_LENGTH);
      return '';
    }
    this.#paths.set(key, 'many');
    for (const merged of this.#release(queries)) listNow(merged.href, merged.item);
    return search;
  }

  /** The queries that were removed permanently, other than views and tracking. Call it last. */
  finish(): ExampleCounter {
    for (const key of this.#paths.keys()) this.#evict(key);
    return this.#merged;
  }

  #addLength(length: number): void {
    this.#bufferedLength += length;
    if (this.#bufferedLength <= MAX_BUFFERED_LENGTH) return;
    for (const key of this.#paths.keys()) {
      this.#evict(key);
      if (this.#bufferedLength <= MAX_BUFFERED_LENGTH / 2) return;
    }
  }

  #evict(key: string): void {
    const queries = this.#paths.get(key);
    if (!queries || queries === 'many') return;
    this.#paths.delete(key);
    for (const { href } of this.#release(queries)) this.#merged.add(href);
  }

  #release(queries: Map<string, MergedQuery<Item>>): Iterable<MergedQuery<Item>> {
    for (const { href } of queries.values()) this.#bufferedLength -= href.length + OVERHEAD_LENGTH;
    return queries.values();
  }
}
