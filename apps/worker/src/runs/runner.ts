import { randomUUID } from 'node:crypto';
import type { RunJob } from '@mapmill/queue';
import { claimRuns, renewLeases, type ClaimedRun, type RunAttempt } from '@mapmill/store';
import type { WorkerContext } from '../context.ts';
import { Interruption, type ActiveAttempt } from './attempt.ts';
import { CrawlGate } from './crawl-gate.ts';
import { retryOnDatabaseOutage } from './database-retry.ts';
import { LinkWriter } from './link-writer.ts';
import { Mapper } from './mapper.ts';
import { isMemoryLow, limitHeapGrowth } from './memory.ts';
import { performAttempt, type AttemptContext } from './perform-attempt.ts';
import { ResultWriter } from './result-writer.ts';
import { StartGate } from './start-gate.ts';
import { StatementBatcher } from './statement-batcher.ts';

const getAttemptKey = ({ runId, epoch }: RunAttempt): string => `${runId}:${epoch}`;

/** Executes jobs, and tracks this worker's attempts and their leases. */
export class Runner {
  readonly #context: AttemptContext;
  readonly #gate: StartGate;
  readonly #crawlGate: CrawlGate;
  readonly #declinedJobs = new WeakSet<RunJob>();
  readonly #claims: StatementBatcher<RunAttempt, ClaimedRun | undefined>;
  readonly #attempts = new Map<string, ActiveAttempt>();
  readonly #jobs = new Set<Promise<void>>();
  #state: 'open' | 'draining' | 'releasing' = 'open';

  constructor(context: WorkerContext) {
    const { db, settings, logger } = context;
    const claimOptions = {
      workerId: randomUUID(),
      leaseMs: settings.leaseMs,
      defaultConcurrency: settings.workspaceConcurrency,
    };
    this.#claims = new StatementBatcher(async (workspaceId, jobs) => {
      const runs = await claimRuns(db, workspaceId, jobs, claimOptions);
      const runsByKey = new Map(runs.map((run) => [getAttemptKey(run), run]));
      return jobs.map((job) => runsByKey.get(getAttemptKey(job)));
    });
    limitHeapGrowth();
    this.#gate = new StartGate(
      () => this.#context.mapper.budgetSpent || isMemoryLow(settings.workerBufferMib),
    );
    // A waiting job counts towards `workerConcurrency`, so a quarter of it remains for other runs.
    const { workerConcurrency, workerCrawls } = settings;
    this.#crawlGate = new CrawlGate({
      maxCrawls: Math.min(workerCrawls, Math.floor(workerConcurrency / 2)),
      maxWaiting: Math.floor(workerConcurrency / 4),
      maxPages: settings.workerCrawlPages,
      getPageCount: (job) => this.#attempts.get(getAttemptKey(job))?.progress.pages_found ?? 0,
      suspend: (job) => {
        logger.info(job, 'crawl suspended');
        this.#attempts.get(getAttemptKey(job))?.controller.abort(new Interruption('released'));
      },
    });
    this.#context = {
      ...context,
      mapper: new Mapper(context),
      linkWriter: new LinkWriter(),
      resultWriter: new ResultWriter(db),
    };
  }

  get mapper(): Mapper {
    return this.#context.mapper;
  }

  /**
   * Whether the budget is exhausted by more runs than one workspace may have. Maps stop prefetching
   * at the budget, so another run costs little, and a few large runs must not block a small one.
   */
  get isBusy(): boolean {
    const { mapper, settings } = this.#context;
    return mapper.budgetSpent && this.#attempts.size >= 2 * settings.workspaceConcurrency;
  }

  /** Claims and maps the job's run when the gates allow it. Rejects only on a database error. */
  async execute(job: RunJob): Promise<void> {
    if (this.#state !== 'open') return;
    // BullMQ redelivers a stalled job, whose crawl must not be counted twice.
    if (this.#attempts.has(getAttemptKey(job))) return;
    if (job.isLong && this.#crawlGate.isFull(job)) return void this.#declinedJobs.add(job);
    const start = () => this.#gate.run(job, () => this.#claimAndPerform(job));
    const execution = job.isLong ? this.#crawlGate.run(job, start) : start();
    this.#jobs.add(execution);
    try {
      await execution;
    } catch (error) {
      this.#context.logger.error({ ...job, err: error }, 'job abandoned');
      throw error;
    } finally {
      this.#jobs.delete(execution);
    }
  }

  /** Whether `execute` returned immediately, because the worker has enough long crawls. */
  wasDeclined(job: RunJob): boolean {
    return this.#declinedJobs.has(job);
  }

  async #claimAndPerform(job: RunAttempt): Promise<void> {
    // BullMQ redelivers a stalled job, and the idempotent claim would succeed a second time.
    const key = getAttemptKey(job);
    if (this.#attempts.has(key)) return;

    const controller = new AbortController();
    const stopController = new AbortController();
    const progress = { links: 0, sitemaps_found: 0, sitemaps_read: 0, bytes: 0 };
    const attempt: ActiveAttempt = {
      ...job,
      controller,
      stopController,
      progress,
      isClaimed: false,
    };
    if (this.#state === 'releasing') controller.abort(new Interruption('released'));
    // Registered before the claim, so that a cancel immediately after it is not missed.
    this.#attempts.set(key, attempt);
    try {
      const claim = () => this.#claims.submit(job.workspaceId, job);
      const run = await retryOnDatabaseOutage(claim, controller.signal);
      if (!run) return;
      attempt.isClaimed = true;
      if (run.stopRequested) stopController.abort();
      await this.#perform(run, attempt);
      this.#gate.recordEndedRun();
    } finally {
      this.#attempts.delete(key);
    }
  }

  async #perform(run: ClaimedRun, attempt: ActiveAttempt): Promise<void> {
    const { logger, metrics } = this.#context;
    const job = { runId: run.runId, workspaceId: run.workspaceId, epoch: run.epoch };
    logger.info({ ...job, attempt: run.lostAttempts + 1 }, 'run started');
    const stopTimer = metrics.attemptSeconds.startTimer();
    metrics.activeRuns.inc();
    try {
      const result = await performAttempt(this.#context, run, attempt);
      const durationMs = Math.round(stopTimer({ outcome: result.outcome }) * 1000);
      logger.info({ ...job, ...result, links: attempt.progress.links, durationMs }, 'run ended');
    } finally {
      metrics.activeRuns.dec();
    }
  }

  /** Aborts the attempts at a run that has reached a final status. */
  revoke(runId: string): void {
    for (const attempt of this.#attempts.values()) {
      if (attempt.runId === runId) attempt.controller.abort(new Interruption('revoked'));
    }
  }

  /** Ends the attempts at a run with the links that they have. */
  stop(runId: string): void {
    for (const attempt of this.#attempts.values()) {
      if (attempt.runId === runId) attempt.stopController.abort();
    }
  }

  /** Renews the leases, and applies any cancel or stop whose notification was missed. */
  async sendHeartbeat(): Promise<void> {
    const { db, settings, logger } = this.#context;
    const claimed = [...this.#attempts.values()].filter((attempt) => attempt.isClaimed);
    if (claimed.length === 0) return;
    try {
      const { lost, stopped } = await renewLeases(db, claimed, settings.leaseMs);
      for (const { controller } of lost) controller.abort(new Interruption('revoked'));
      for (const { stopController } of stopped) stopController.abort();
    } catch (error) {
      logger.warn({ err: error }, 'heartbeat failed');
    }
  }

  /** Stops starting runs, and waits for the active attempts. */
  async drain(): Promise<void> {
    if (this.#state === 'open') this.#state = 'draining';
    this.#crawlGate.clear();
    this.#gate.clear();
    await Promise.allSettled(this.#jobs);
  }

  async releaseAll(): Promise<void> {
    this.#state = 'releasing';
    for (const { controller } of this.#attempts.values()) {
      controller.abort(new Interruption('released'));
    }
    await this.drain();
    await this.#context.mapper.close();
  }
}
