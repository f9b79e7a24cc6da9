import { isRedirectLoop, type PageRecord, type PageResult } from '../model/page-record.ts';
import { detach } from '../model/site-text.ts';

/** The results of a map's page requests, by exact URL, and the count of them against `maxPages`. */
export class PageStore {
  readonly #maxPages: number;
  readonly #results = new Map<string, PageResult>();
  /** Counted against `maxPages`, but without a result yet. */
  readonly #reserved = new Set<string>();
  #reservedCount = 0;
  #isOverLimit = false;

  constructor(maxPages: number) {
    this.#maxPages = maxPages;
  }

  /** How many pages have been counted against `maxPages`. */
  get reservedCount(): number {
    return this.#reservedCount;
  }

  get remainingCount(): number {
    return this.#maxPages - this.#reservedCount;
  }

  /** Whether a page was not fetched because of `maxPages`. */
  get isOverLimit(): boolean {
    return this.#isOverLimit;
  }

  /** Whether `url` has a result or a reservation. */
  has(url: string): boolean {
    return this.#results.has(url) || this.#reserved.has(url);
  }

  get(url: string): PageResult | undefined {
    return this.#results.get(url);
  }

  /** The results in the order in which they were added. */
  values(): Iterable<PageResult> {
    return this.#results.values();
  }

  /** Counts `url` against `maxPages`, once. Returns false if the limit has been reached. */
  reserve(url: string): boolean {
    if (this.has(url)) return true;
    if (this.remainingCount <= 0) {
      this.#isOverLimit = true;
      return false;
    }
    this.#reservedCount += 1;
    this.#reserved.add(url);
    return true;
  }

  add(record: PageRecord, isSoft404: boolean): PageResult {
    const { outcome, status, error, redirectUrl, metadata, contentHash, verbatimHash } = record;
    const url = detach(record.url);
    const result = {
      url,
      outcome,
      status,
      error,
      redirectUrl,
      metadata,
      contentHash,
      verbatimHash,
      isSoft404,
    };
    this.#reserved.delete(url);
    this.#results.set(url, result);
    return result;
  }

  /** The result for `url`, and those for the targets of its redirects. Empty if it has none. */
  getChain(url: string): PageResult[] {
    const chain: PageResult[] = [];
    for (let result = this.get(url); result; result = this.get(result.redirectUrl ?? '')) {
      chain.push(result);
      if (isRedirectLoop(chain)) break;
    }
    return chain;
  }
}
