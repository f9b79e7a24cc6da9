import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import type pg from 'pg';
import type { Backend, DueJob, OnError, RunJob } from './backend.ts';
import { startConsumer, type Consumer, type ConsumerOptions } from './consumer.ts';
import { openPostgresBackend } from './postgres-backend.ts';
import { isRedisConfigurationError, openRedisBackend } from './redis-backend.ts';
import { trackErrors } from './track-errors.ts';

const CHECK_INTERVAL_MS = 1000;
// BullMQ's calls have no timeout of their own.
const TIMEOUT = { milliseconds: 2000, message: 'The queue operation timed out after 2000 ms.' };

const getJobId = ({ runId, epoch }: RunJob): string => `${runId}-${epoch}`;

export interface RunQueueOptions {
  /** A connection that keeps its session. */
  database: pg.PoolConfig;
  /** If undefined, BullMQ uses its Postgres back end. */
  redisUrl?: string | undefined;
  /** Called with errors after which the queue retries. */
  onError: OnError;
}

export interface RunQueue {
  /** Best effort: never rejects, and has a timeout. The sweep enqueues any job that this loses. */
  add(jobs: readonly DueJob[]): Promise<void>;
  /** Starts taking jobs as soon as the back end is up. */
  consume(options: ConsumerOptions): Consumer;
  /** A short reason while the queue is failing. */
  currentError: () => string | undefined;
  close(): Promise<void>;
}

/**
 * Connects to the queue. Postgres must be available. An unreachable Redis is retried in the
 * background, but a Redis configuration error rejects.
 */
export async function openRunQueue(options: RunQueueOptions): Promise<RunQueue> {
  const { redisUrl, database } = options;
  const errors = trackErrors(options.onError);
  const closing = new AbortController();
  const opened = Promise.withResolvers<Backend>();
  // Consecutive dispatch windows overlap, so jobs that were added since the last health check are
  // not sent again. An entry only saves work: a job that Redis lost is added after the next check.
  const recentJobIds = new Set<string>();
  let backend: Backend | undefined;

  async function open(): Promise<void> {
    backend = await (redisUrl
      ? openRedisBackend(redisUrl, errors.record)
      : openPostgresBackend(database, errors.record));
    opened.resolve(backend);
  }

  async function runHealthChecks(): Promise<void> {
    for (;;) {
      await sleep(CHECK_INTERVAL_MS, undefined, { signal: closing.signal });
      recentJobIds.clear();
      await (backend ? pTimeout(backend.check(), TIMEOUT) : open()).catch(errors.record);
    }
  }

  async function add(jobs: readonly DueJob[]): Promise<void> {
    const newJobs = jobs.filter((job) => !recentJobIds.has(getJobId(job)));
    if (newJobs.length === 0 || !backend) return;
    for (const job of newJobs) recentJobIds.add(getJobId(job));
    const entries = newJobs.map(({ runId, workspaceId, epoch, isLong, runsAhead }) => ({
      name: 'map',
      data: { runId, workspaceId, epoch, isLong },
      opts: { jobId: getJobId({ runId, workspaceId, epoch }), priority: runsAhead },
    }));
    await pTimeout(backend.queue().addBulk(entries), TIMEOUT);
  }

  await open().catch((error: Error) => {
    if (!redisUrl || isRedisConfigurationError(error)) throw error;
    errors.record(error);
  });
  // Rejects only when it is aborted.
  runHealthChecks().catch(() => {});

  return {
    add: (jobs) =>
      add(jobs).catch((error: Error) => {
        recentJobIds.clear();
        errors.record(error);
      }),
    consume(consumerOptions) {
      function onRemoved(job: RunJob): void {
        recentJobIds.delete(getJobId(job));
        consumerOptions.onRemoved(job);
      }
      return startConsumer(opened.promise, { ...consumerOptions, onRemoved }, errors.record);
    },
    currentError: () => errors.current() ?? (backend ? undefined : 'no response'),
    async close() {
      closing.abort();
      if (backend) await pTimeout(backend.close(), TIMEOUT).catch(errors.record);
    },
  };
}
