import { getPageKey } from '@mapmill/urls';
import { HashTable } from './hash-table.ts';

/** What a map knows about a page. The values are bit flags. */
export const Seen = {
  /** It passed the filters and was handed to the output. */
  LISTED: 1,
  /** It was added to the frontier to be fetched. */
  QUEUED: 2,
  /** The crawl has fetched it and followed its links. */
  VISITED: 4,
  /** A sitemap or an inventory lists it, whether or not it passed the filters. */
  DECLARED: 8,
  /** `modifiedSince` dropped it, so an undated mention must not list it. */
  TOO_OLD: 16,
  /** A nofollow link to it was queued for listing. */
  NOFOLLOW: 32,
  /** It waits to be listed as an hreflang alternate. */
  ALTERNATE: 64,
  /** The seed page gives it a title or a language. */
  HINTED: 128,
  /** A link to it was rejected, as being off-site or not a page. */
  IGNORED: 256,
  /** The first variant that was fetched is dead. */
  DEAD: 512,
  /** A second variant was queued, because the first is dead. */
  RETRIED: 1024,
} as const;

/** Set in a return value if the URL is not the variant under which the page was first seen. */
export const OTHER_VARIANT = 2048;

const FLAG_BITS = 12;
const FLAG_MASK = OTHER_VARIANT - 1;

/** The only record of the pages that a map has seen. Its key is `getPageKey`. */
export class SeenSet {
  readonly #table = new HashTable();

  /** The page's flags, plus `OTHER_VARIANT` where it applies. */
  get(url: string): number {
    return this.add(url, 0);
  }

  has(url: string, flag: number): boolean {
    return (this.get(url) & flag) !== 0;
  }

  /** Sets `flags`, and returns what `get` returned before. */
  add(url: string, flags: number): number {
    const key = getPageKey(url);
    const stored = this.#table.get(key);
    if (stored === 0 && flags === 0) return 0;
    const variant = hashVariant(url, key);
    const previous = stored & FLAG_MASK;
    // Later URLs are compared with the variant that is fetched, or else with the one that is listed.
    const setsVariant =
      stored === 0 ||
      ((previous & Seen.QUEUED) === 0 && (flags & ~previous & (Seen.QUEUED | Seen.LISTED)) !== 0);
    const storedVariant = stored >>> FLAG_BITS;
    if ((flags & ~previous) !== 0) {
      this.#table.setCurrent(
        ((setsVariant ? variant : storedVariant) << FLAG_BITS) | previous | flags,
      );
    }
    return stored !== 0 && storedVariant !== variant ? previous | OTHER_VARIANT : previous;
  }
}

/** A number that differs between the URL variants of one page. */
function hashVariant(url: string, key: string): number {
  const isHttps = url[4] === 's';
  const hasLowerCaseEscape = url.includes('%') && /%(?:[a-f]|\d[a-f])/.test(url);
  const bits =
    (Number(isHttps) << 2) | (Number(hasLowerCaseEscape) << 1) | Number(url.endsWith('/'));
  return ((url.length - key.length) << 3) | bits;
}
