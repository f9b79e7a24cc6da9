import type { Evidence } from '@mapmill/contracts';
import { getPageKey } from '@mapmill/urls';

const MAX_ENTRIES = 200_000;
const MAX_SITEMAPS_PER_ENTRY = 10;

/** What an audit needs to know about sitemap entries and robots.txt, and `Link` has no field for. */
export class SitemapEvidence {
  /** The sitemap entries that robots.txt disallows for Googlebot. */
  readonly disallowedEntries = new Set<string>();
  /** The URLs that robots.txt disallows for mapmill, and not for Googlebot. */
  readonly unfetchableUrls = new Set<string>();
  readonly #isDisallowedForGooglebot: (url: string) => boolean;
  readonly #disallowedUrls = new Set<string>();
  readonly #alternates = new Set<string>();
  readonly #entries = new Map<string, { url: string; sitemaps: string[] }>();

  constructor(isDisallowedForGooglebot: (url: string) => boolean) {
    this.#isDisallowedForGooglebot = isDisallowedForGooglebot;
  }

  /** Whether a sitemap may have an entry for the page at `url`. */
  mayHaveEntry(url: string): boolean {
    return this.#entries.size === MAX_ENTRIES || this.#entries.has(getPageKey(url));
  }

  /** Records Googlebot's rule for `url`. `isFetchable` is false if mapmill's own rule disallows it. */
  addRobotsRule(url: string, isEntry: boolean, isFetchable: boolean): void {
    if (this.#isDisallowedForGooglebot(url)) {
      if (isEntry) addUpToLimit(this.disallowedEntries, url);
      else if (isFetchable) addUpToLimit(this.#disallowedUrls, url);
    } else if (!isFetchable) addUpToLimit(this.unfetchableUrls, url);
  }

  /** Records a URL that is listed only because a sitemap names it as an hreflang alternate. */
  addAlternate(url: string): void {
    addUpToLimit(this.#alternates, url);
  }

  addListed(url: string, sitemap: string): void {
    const key = getPageKey(url);
    const sitemaps = this.#entries.get(key)?.sitemaps;
    if (!sitemaps) {
      if (this.#entries.size < MAX_ENTRIES) this.#entries.set(key, { url, sitemaps: [sitemap] });
    } else if (
      sitemaps.length < MAX_SITEMAPS_PER_ENTRY &&
      !sitemaps.some((other) => isCopy(other, sitemap))
    ) {
      sitemaps.push(sitemap);
    }
  }

  /** `sitemapUrls` are the URLs of the map's sitemap documents. */
  toEvidence(sitemapUrls: readonly string[]): Partial<Evidence> {
    const repeated = this.#entries.values().filter(({ sitemaps }) => sitemaps.length > 1);
    return {
      disallowed: [...this.disallowedEntries],
      other_disallowed: [
        ...this.#disallowedUrls,
        ...sitemapUrls.filter(this.#isDisallowedForGooglebot),
      ],
      alternates: [...this.#alternates],
      repeated: [...repeated],
    };
  }
}

function addUpToLimit(urls: Set<string>, url: string): void {
  if (urls.size < MAX_ENTRIES) urls.add(url);
}

/** Generators publish a sitemap both plain and gzipped. */
function isCopy(a: string, b: string): boolean {
  return a === b || a === `${b}.gz` || b === `${a}.gz`;
}
