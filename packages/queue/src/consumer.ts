import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import type { Backend, BackendWorker, OnError, RunJob } from './backend.ts';

const PAUSE_CHECK_INTERVAL_MS = 100;
const RETRY_DELAY_MS = 500;
const CLOSE_TIMEOUT_MS = 1000;
/**
 * BullMQ fetches jobs sequentially up to its concurrency before it starts any, which takes seconds
 * on a busy worker. Its concurrency is therefore the number of running jobs plus this value.
 */
const PREFETCH_COUNT = 4;

export interface ConsumerOptions {
  concurrency: number;
  /** The lock duration of a job, after which a crashed worker's job is available again. */
  lockMs: number;
  handle: (job: RunJob) => Promise<void>;
  /** Called once the job has left the queue, so that the same run can be added again. */
  onRemoved: (job: RunJob) => void;
  /** While this is true, jobs are left for other consumers. */
  isBusy: () => boolean;
}

export interface Consumer {
  /** Stops fetching jobs. Active jobs continue. */
  stopTaking(): void;
  close(): Promise<void>;
}

export function startConsumer(
  opened: Promise<Backend>,
  options: ConsumerOptions,
  onError: OnError,
): Consumer {
  let worker: BackendWorker | undefined;
  let pausedUntil = 0;
  let runningCount = 0;

  function pauseOrResume(): void {
    const shouldPause = Date.now() < pausedUntil || options.isBusy();
    if (!worker || shouldPause === worker.isPaused()) return;
    (shouldPause ? worker.pause(true) : worker.resume()).catch(onError);
  }
  const timer = setInterval(pauseOrResume, PAUSE_CHECK_INTERVAL_MS);

  const getConcurrency = () => Math.min(options.concurrency, runningCount + PREFETCH_COUNT);

  function updateRunningCount(change: number): void {
    runningCount += change;
    if (worker) worker.concurrency = getConcurrency();
  }

  function handle(job: { data: RunJob }): Promise<void> {
    updateRunningCount(1);
    return options.handle(job.data).finally(() => updateRunningCount(-1));
  }

  function createWorker(backend: Backend): BackendWorker {
    const created = backend.createWorker(handle, {
      concurrency: getConcurrency(),
      lockDuration: options.lockMs,
      stalledInterval: Math.ceil(options.lockMs / 5),
      runRetryDelay: RETRY_DELAY_MS,
      // Bounds the delay when a silently dropped connection loses a notification.
      drainDelay: 2,
    });
    created.on('completed', (job: { data: RunJob }) => options.onRemoved(job.data));
    created.on('error', (error: Error) => {
      onError(error);
      // BullMQ retries immediately after unrecognised errors, such as "the database is starting".
      pausedUntil = Math.max(pausedUntil, Date.now() + RETRY_DELAY_MS);
      pauseOrResume();
    });
    return created;
  }

  // A BullMQ worker whose first connection fails never tries again, so it is replaced.
  async function start(backend: Backend): Promise<void> {
    while (pausedUntil !== Infinity) {
      worker = createWorker(backend);
      try {
        await worker.waitUntilReady();
        return;
      } catch (error) {
        onError(error as Error);
        await closeWorker();
        await sleep(RETRY_DELAY_MS);
      }
    }
  }

  async function closeWorker(): Promise<void> {
    const closing = worker?.close();
    worker = undefined;
    if (closing) await pTimeout(closing, { milliseconds: CLOSE_TIMEOUT_MS }).catch(onError);
  }

  function stopTaking(): void {
    clearInterval(timer);
    pausedUntil = Infinity;
    pauseOrResume();
  }

  opened.then(start).catch(onError);
  return {
    stopTaking,
    async close() {
      stopTaking();
      await closeWorker();
    },
  };
}
