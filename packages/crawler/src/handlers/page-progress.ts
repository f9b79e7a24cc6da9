import type { MapProgress } from '@mapmill/contracts';
import type { PageRecord } from '../model/page-record.ts';
import type { PageStore } from '../state/page-store.ts';
import type { CrawlContext } from './crawl-context.ts';

const RATE_WINDOW_MS = 30_000;
const SAMPLE_INTERVAL_MS = 1000;

/** The page counts of `MapProgress`, the recent download rate, and the remaining time at that rate. */
export class PageProgress {
  readonly #context: CrawlContext;
  readonly #pages: PageStore;
  #readCount = 0;
  #renderedCount = 0;
  /** The values of `#readCount` in the last `RATE_WINDOW_MS`. */
  #samples: { timeMs: number; count: number }[] = [];
  #isFinished = false;

  constructor(context: CrawlContext, pages: PageStore) {
    this.#context = context;
    this.#pages = pages;
  }

  start(isSeedRendered: boolean): void {
    this.#readCount = this.#pages.reservedCount;
    this.#renderedCount = Number(isSeedRendered);
    this.#resetSamples();
  }

  addRecord(record: PageRecord): void {
    if (record.outcome !== 'interrupted') this.#readCount += 1;
    if (record.wasRendered) this.#renderedCount += 1;
    // Neither the pages of a checkpoint nor the time to replay them count towards the rate.
    if (this.#context.downloader.network.log?.replayedRecords.has(record)) this.#resetSamples();
  }

  finish(): void {
    this.#isFinished = true;
  }

  /** `unreservedCount` pages have been found, and have no reservation in the `PageStore` yet. */
  getProgress(unreservedCount: number): Partial<MapProgress> {
    const foundCount = this.#pages.reservedCount + unreservedCount;
    const progress: Partial<MapProgress> = {
      pages_found: foundCount,
      pages_read: this.#readCount,
      pages_queued: foundCount - this.#readCount,
      ...(this.#renderedCount > 0 && { pages_rendered: this.#renderedCount }),
    };
    const pagesPerMs = this.#measureRate();
    if (pagesPerMs !== undefined) {
      progress.pages_per_second = Number((pagesPerMs * 1000).toPrecision(3));
    }
    const finalCount = Math.min(foundCount, this.#context.job.options.maxPages);
    if (this.#isFinished) progress.remaining_ms = 0;
    else if (pagesPerMs) {
      progress.remaining_ms = Math.round((finalCount - this.#readCount) / pagesPerMs);
    }
    return progress;
  }

  #takeSample(): { timeMs: number; count: number } {
    return { timeMs: this.#context.downloader.network.clock.now(), count: this.#readCount };
  }

  #resetSamples(): void {
    this.#samples = [this.#takeSample()];
  }

  /** Returns pages per millisecond, or undefined until there are two samples. */
  #measureRate(): number | undefined {
    const samples = this.#samples;
    const current = this.#takeSample();
    if (current.timeMs - samples.at(-1)!.timeMs >= SAMPLE_INTERVAL_MS) samples.push(current);
    while (samples.length > 2 && current.timeMs - samples[1]!.timeMs >= RATE_WINDOW_MS) {
      samples.shift();
    }
    const first = samples[0]!;
    const last = samples.at(-1)!;
    return first === last ? undefined : (last.count - first.count) / (last.timeMs - first.timeMs);
  }
}
