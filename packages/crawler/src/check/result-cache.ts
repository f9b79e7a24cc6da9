import { isRedirectLoop, type PageResult } from '../model/page-record.ts';

/** Results that no later row names are kept as possible redirect targets, up to twice this many. */
const GENERATION_SIZE = 25_000;

/** Requests each URL once. A result is kept until the last row that names its URL has been listed. */
export class ResultCache {
  readonly #download: (url: string) => Promise<PageResult>;
  /** The number of unlisted rows that name each URL. */
  readonly #rowCounts = new Map<string, number>();
  readonly #retained = new Map<string, Promise<PageResult>>();
  #recent = new Map<string, Promise<PageResult>>();
  #previous = new Map<string, Promise<PageResult>>();

  constructor(download: (url: string) => Promise<PageResult>) {
    this.#download = download;
  }

  /** Call it for every row before the first `getChain`. */
  retain(url: string): void {
    this.#rowCounts.set(url, (this.#rowCounts.get(url) ?? 0) + 1);
  }

  release(url: string): void {
    const rowCount = this.#rowCounts.get(url) ?? 0;
    if (rowCount > 1) return void this.#rowCounts.set(url, rowCount - 1);
    const result = this.#retained.get(url);
    this.#rowCounts.delete(url);
    this.#retained.delete(url);
    if (result) this.#addRecent(url, result);
  }

  /** The result for `url`, and those for the targets of its redirects. */
  async getChain(url: string): Promise<PageResult[]> {
    const chain = [await this.#getResult(url)];
    for (let target; (target = chain.at(-1)?.redirectUrl) && !isRedirectLoop(chain);) {
      chain.push(await this.#getResult(target));
    }
    return chain;
  }

  #getResult(url: string): Promise<PageResult> {
    if (this.#rowCounts.has(url)) return this.#retained.getOrInsertComputed(url, this.#download);
    const result = this.#recent.get(url) ?? this.#previous.get(url) ?? this.#download(url);
    this.#addRecent(url, result);
    return result;
  }

  #addRecent(url: string, result: Promise<PageResult>): void {
    if (this.#recent.set(url, result).size < GENERATION_SIZE) return;
    this.#previous = this.#recent;
    this.#recent = new Map();
  }
}
