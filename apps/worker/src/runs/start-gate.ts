import type { RunJob } from '@mapmill/queue';

/** The number of runs that start regardless of memory, divided among the active workspaces. */
const GUARANTEED_RUNS = 32;
const MIN_SHARE = 2;
const TICK_MS = 20;
/** The token bucket for further starts. It refills slowly with time, and with each ended run. */
const TOKENS = { perTick: 0.5, maxFromTime: 16, perEndedRun: 3, max: 128 };
/** Memory usage fluctuates with garbage collection, so low memory closes the gate for this long. */
const CLOSED_MS = 300;
const PROBE_INTERVAL_MS = 500;
/** After this wait a job is requeued, so that another worker can take it. */
const MAX_WAIT_MS = 10_000;

/** Long crawls have a separate share, so that they do not delay their workspace's other runs. */
const getShareKey = ({ workspaceId, isLong }: RunJob): string =>
  isLong ? `${workspaceId}:long` : workspaceId;

interface WaitingJob {
  job: RunJob;
  enqueuedAt: number;
  resolve: (mayStart: boolean) => void;
}

/**
 * Decides when a job may claim its run. Jobs beyond a workspace's share are throttled, because a
 * run's memory usage grows only after it starts. While memory is low they wait unclaimed, so their
 * timeouts do not start. A map's size is unknown in advance, so the newest job starts anyway, at
 * most once per `PROBE_INTERVAL_MS`.
 */
export class StartGate {
  readonly #isMemoryLow: () => boolean;
  readonly #runningCounts = new Map<string, number>();
  /** The IDs of requeued runs, which do not count as the newest job when they return. */
  readonly #requeued = new Set<string>();
  #waiting: WaitingJob[] = [];
  #newest: WaitingJob | undefined;
  #tokens = TOKENS.maxFromTime;
  #nextProbeAt = 0;
  #closedUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(isMemoryLow: () => boolean) {
    this.#isMemoryLow = isMemoryLow;
  }

  /** Calls `task` when the job may start, or returns without calling it if the job is requeued. */
  async run(job: RunJob, task: () => Promise<void>): Promise<void> {
    if (!(await this.#enter(job))) return;
    try {
      await task();
    } finally {
      this.#updateRunningCount(job, -1);
    }
  }

  /** Adds tokens: runs that end frequently are small, so more of them may start. */
  recordEndedRun(): void {
    this.#tokens = Math.min(TOKENS.max, this.#tokens + TOKENS.perEndedRun);
  }

  /** Requeues every waiting job. */
  clear(): void {
    for (const { resolve } of this.#waiting.splice(0)) resolve(false);
  }

  #enter(job: RunJob): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const entry = { job, enqueuedAt: performance.now(), resolve };
    if (this.#isWithinShare(job)) {
      this.#start(entry);
    } else {
      this.#waiting.push(entry);
      if (!this.#requeued.delete(job.runId)) this.#newest = entry;
      this.#timer ??= setInterval(() => this.#startWaitingJobs(), TICK_MS).unref();
    }
    return promise;
  }

  #startWaitingJobs(): void {
    const now = performance.now();
    if (this.#isMemoryLow()) this.#closedUntil = now + CLOSED_MS;
    const isOpen = now >= this.#closedUntil;
    if (!isOpen) this.#tokens = 0;
    else if (this.#tokens < TOKENS.maxFromTime) this.#tokens += TOKENS.perTick;
    else if (this.#waiting.length === 0) this.#stop();

    this.#waiting = this.#waiting.filter((entry) => {
      const isProbe = entry === this.#newest && now >= this.#nextProbeAt;
      if (isProbe) this.#nextProbeAt = now + PROBE_INTERVAL_MS;
      if (isProbe || this.#isWithinShare(entry.job) || this.#takeToken()) {
        this.#start(entry);
      } else if (now - entry.enqueuedAt > MAX_WAIT_MS) {
        this.#requeued.add(entry.job.runId);
        entry.resolve(false);
      } else {
        return true;
      }
      return false;
    });
  }

  #takeToken(): boolean {
    if (this.#tokens < 1) return false;
    this.#tokens -= 1;
    return true;
  }

  #stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#requeued.clear();
  }

  #isWithinShare(job: RunJob): boolean {
    const share = Math.max(MIN_SHARE, GUARANTEED_RUNS / this.#runningCounts.size);
    return (this.#runningCounts.get(getShareKey(job)) ?? 0) < share;
  }

  #start({ job, resolve }: WaitingJob): void {
    this.#updateRunningCount(job, 1);
    resolve(true);
  }

  #updateRunningCount(job: RunJob, change: number): void {
    const key = getShareKey(job);
    const count = (this.#runningCounts.get(key) ?? 0) + change;
    if (count > 0) this.#runningCounts.set(key, count);
    else this.#runningCounts.delete(key);
  }
}
