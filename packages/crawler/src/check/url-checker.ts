import {
  CHECK_OUTCOMES,
  type CheckedUrl,
  type CheckProgress,
  type CheckSummary,
} from '@mapmill/contracts';
import type { Network } from '../download/downloader.ts';
import { MAX_CONCURRENCY } from '../handlers/sitemap-prefetch.ts';
import type { RunControl, RunTask } from '../map-run.ts';
import { isRedirectLoop, type PageResult } from '../model/page-record.ts';
import {
  RequestQueue,
  type Download,
  type PrefetchLimits,
  type RequestHandler,
} from '../state/request-queue.ts';
import { parseRow, type CheckJob } from './check-job.ts';
import { describeInvalidRow, describeRow } from './describe-row.ts';
import { OriginPool } from './origin-pool.ts';
import { ResultCache } from './result-cache.ts';

/** How many rows after the earliest unfinished one may be requested. */
const MAX_WINDOW = 50_000;
/** Requests in flight on all hosts. The hosts in the window get equal shares of it. */
const TOTAL_CONCURRENCY = 256;
const MIN_HOST_CONCURRENCY = 2;
const MAX_BATCH_ROWS = 1000;

interface HostLoad {
  host: string;
  /** The rows in the window whose requests have not finished. */
  unfinishedCount: number;
  runningCount: number;
}

interface RowRequest {
  url: string;
  load: HostLoad;
  /** Set when its requests have finished. */
  chain?: PageResult[];
}

/** One check: requests the rows concurrently, and yields their results in order. */
export class UrlChecker
  implements
    RunTask<CheckedUrl, CheckSummary, CheckProgress>,
    RequestHandler<RowRequest, never, void>
{
  readonly #job: CheckJob;
  readonly #network: Network;
  readonly #loads = new Map<string, HostLoad>();
  readonly #counts = Object.fromEntries(CHECK_OUTCOMES.map((outcome) => [outcome, 0]));
  readonly #cache = new ResultCache((url) => this.#origins!.download(url));
  #origins: OriginPool | undefined;
  #checkedCount = 0;

  constructor(job: CheckJob, network: Network) {
    this.#job = job;
    this.#network = network;
  }

  get timeout(): number | undefined {
    return this.#job.options.timeout;
  }

  getProgress(): CheckProgress {
    return { total: this.#job.rows.length, checked: this.#checkedCount };
  }

  finish(total: number): CheckSummary {
    return { total, counts: this.#counts as CheckSummary['counts'] };
  }

  async *start({ open, abort }: RunControl): AsyncGenerator<CheckedUrl[], void> {
    const { rows } = this.#job;
    const origins = (this.#origins = open(() => new OriginPool(this.#job, this.#network, abort)));
    for (const row of rows) {
      const parsed = parseRow(row);
      if ('url' in parsed) this.#cache.retain(parsed.url.href);
    }

    using queue = new RequestQueue(this.#network.budget, this.#network.clock);
    /** A ring buffer of the rows in the window. A string is the reason why a row is invalid. */
    const window: (RowRequest | string)[] = [];
    let batch: CheckedUrl[] = [];
    let enqueuedCount = 0;
    for (const [index, row] of rows.entries()) {
      for (; enqueuedCount < Math.min(rows.length, index + MAX_WINDOW); enqueuedCount++) {
        const request = this.#createRequest(rows[enqueuedCount]!);
        window[enqueuedCount % MAX_WINDOW] = request;
        if (typeof request !== 'string') queue.enqueue(this, request);
      }
      const request = window[index % MAX_WINDOW]!;
      const willWait = typeof request !== 'string' && !request.chain && !origins.signal.aborted;
      if (batch.length >= (willWait ? 1 : MAX_BATCH_ROWS)) {
        yield batch;
        batch = [];
      }
      const checked = await this.#readRow(row, request, queue);
      this.#counts[checked.outcome]! += 1;
      batch.push(checked);
    }
    origins.close();
    if (batch.length > 0) yield batch;
  }

  getPrefetchLimits(): PrefetchLimits {
    // An exact total lets the queue stop scanning the window once every host is busy.
    const hostLimit = this.#getHostLimit();
    let concurrency = 0;
    for (const { unfinishedCount, runningCount } of this.#loads.values()) {
      concurrency += Math.max(runningCount, Math.min(hostLimit, unfinishedCount));
      if (concurrency >= TOTAL_CONCURRENCY) break;
    }
    return { concurrency, distance: MAX_WINDOW, bytes: Infinity };
  }

  canPrefetch({ load }: RowRequest): boolean {
    return load.runningCount < this.#getHostLimit();
  }

  async download(request: RowRequest): Promise<void> {
    const { url, load } = request;
    load.runningCount += 1;
    const chain = await this.#cache.getChain(url);
    request.chain = isRedirectLoop(chain) ? await this.#origins!.retryLoop(chain) : chain;
    load.runningCount -= 1;
    if (--load.unfinishedCount === 0) this.#loads.delete(load.host);
    if (request.chain.at(-1)?.outcome !== 'interrupted') this.#checkedCount += 1;
  }

  // oxlint-disable-next-line require-yield -- a check lists no entries
  async *process(download: Download<RowRequest, never, void>): AsyncGenerator<never, void> {
    await download.getResult();
  }

  async #readRow(
    row: string,
    request: RowRequest | string,
    queue: RequestQueue,
  ): Promise<CheckedUrl> {
    if (typeof request === 'string') {
      this.#checkedCount += 1;
      return describeInvalidRow(row, request);
    }
    await Array.fromAsync(queue.dequeue() ?? []);
    this.#cache.release(request.url);
    return describeRow(row, request.chain ?? []);
  }

  #createRequest(row: string): RowRequest | string {
    const parsed = parseRow(row);
    if ('problem' in parsed) return parsed.problem;
    const { href: url, host } = parsed.url;
    const load = this.#loads.getOrInsert(host, { host, unfinishedCount: 0, runningCount: 0 });
    load.unfinishedCount += 1;
    return { url, load };
  }

  #getHostLimit(): number {
    const share = Math.floor(TOTAL_CONCURRENCY / this.#loads.size);
    return Math.max(MIN_HOST_CONCURRENCY, Math.min(MAX_CONCURRENCY, share));
  }
}
