import type { RunAttempt } from '@mapmill/store';

const TICK_MS = 500;
/** After this wait a job is requeued, so that another worker can take it. */
const MAX_WAIT_MS = 10_000;
/** Crawls start only below this share of `maxPages`, so that they are not suspended immediately. */
const START_THRESHOLD = 0.75;
/** A workspace may run this many crawls for each one that the worker could still start. */
const CRAWLS_PER_VACANCY = 3;
/** The number of suspended crawls whose size is remembered. */
const MAX_SUSPENDED = 1000;

export interface CrawlGateOptions {
  maxCrawls: number;
  /** The limit on the sum of `getPageCount`. A page takes about 1 kB of memory. */
  maxPages: number;
  maxWaiting: number;
  getPageCount: (job: RunAttempt) => number;
  /** Releases the job's run, which later continues from its checkpoint. */
  suspend: (job: RunAttempt) => void;
}

interface WaitingJob {
  job: RunAttempt;
  enqueuedAt: number;
  resolve: (mayStart: boolean) => void;
}

/**
 * Limits the number and the total size of a worker's long crawls. A crawl's size is unknown at its
 * start, so when the total exceeds `maxPages`, the largest workspace's newest crawl is suspended.
 */
export class CrawlGate {
  readonly #options: CrawlGateOptions;
  /** In the order of their starts. */
  readonly #running = new Set<RunAttempt>();
  readonly #suspendedPageCounts = new Map<string, number>();
  #waiting: WaitingJob[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(options: CrawlGateOptions) {
    this.#options = options;
  }

  /** Whether the job could neither start nor wait. */
  isFull(job: RunAttempt): boolean {
    return this.#waiting.length >= this.#options.maxWaiting && !this.#canStart(job);
  }

  /** Calls `task` when the job may start, or returns without calling it if the job is requeued. */
  async run(job: RunAttempt, task: () => Promise<void>): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    this.#waiting.push({ job, enqueuedAt: performance.now(), resolve });
    this.#timer ??= setInterval(() => this.#rebalance(), TICK_MS).unref();
    this.#startWaitingJobs();
    if (!(await promise)) return;
    try {
      await task();
    } finally {
      this.#running.delete(job);
      this.#startWaitingJobs();
    }
  }

  /** Requeues every waiting job. */
  clear(): void {
    for (const { resolve } of this.#waiting.splice(0)) resolve(false);
  }

  #rebalance(): void {
    while (this.#running.size > 1 && this.#countPages(this.#running) > this.#options.maxPages) {
      this.#suspendOne();
    }
    this.#startWaitingJobs();
    if (this.#running.size > 0 || this.#waiting.length > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #suspendOne(): void {
    const groups = [...Map.groupBy(this.#running, (job) => job.workspaceId).values()];
    const largest = groups.reduce((a, b) => (this.#countPages(b) >= this.#countPages(a) ? b : a));
    const job = largest.at(-1)!;
    const counts = this.#suspendedPageCounts;
    counts.set(job.runId, this.#options.getPageCount(job));
    if (counts.size > MAX_SUSPENDED) counts.delete(counts.keys().next().value!);
    this.#running.delete(job);
    this.#options.suspend(job);
  }

  #startWaitingJobs(): void {
    const now = performance.now();
    this.#waiting = this.#waiting.filter(({ job, enqueuedAt, resolve }) => {
      const mayStart = this.#canStart(job);
      if (!mayStart && now - enqueuedAt <= MAX_WAIT_MS) return true;
      if (mayStart) this.#running.add(job);
      resolve(mayStart);
      return false;
    });
  }

  #canStart({ runId, workspaceId }: RunAttempt): boolean {
    const { maxCrawls, maxPages } = this.#options;
    if (this.#running.size === 0) return true;
    const ownCount = [...this.#running].filter((job) => job.workspaceId === workspaceId).length;
    if (ownCount >= CRAWLS_PER_VACANCY * (maxCrawls - this.#running.size)) return false;

    // A workspace's first crawl displaces another workspace's, unless it was itself displaced.
    const knownPageCount = this.#suspendedPageCounts.get(runId);
    if (ownCount === 0 && knownPageCount === undefined) return true;
    return this.#countPages(this.#running) + (knownPageCount ?? 0) <= START_THRESHOLD * maxPages;
  }

  #countPages(jobs: Iterable<RunAttempt>): number {
    return Iterator.from(jobs).reduce((sum, job) => sum + this.#options.getPageCount(job), 0);
  }
}
