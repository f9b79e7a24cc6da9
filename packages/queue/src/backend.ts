import type { Processor, Queue, QueueOptions, Worker, WorkerOptions } from 'bullmq';

/** A connection that does not respond within this time is replaced. */
export const UNRESPONSIVE_TIMEOUT_MS = 10_000;

// BullMQ ignores a job whose ID exists, so completed and failed jobs are removed.
export const QUEUE_OPTIONS = {
  defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
  streams: { events: { maxLen: 100 } },
} satisfies Partial<QueueOptions>;

/** Identifies a pending run. The claim in Postgres decides whether it starts. */
export interface RunJob {
  runId: string;
  workspaceId: string;
  epoch: number;
  /** A long crawl, of which a worker runs only a limited number. */
  isLong?: boolean | undefined;
}

export interface DueJob extends RunJob {
  /** The workspace's runs ahead of this one. The job with the lowest value has priority. */
  runsAhead: number;
}

/** The differences between BullMQ on Redis and BullMQ on Postgres. */
export interface Backend {
  /** Throws immediately if the back end is disconnected. */
  queue(): Pick<Queue<RunJob>, 'addBulk'>;
  /** Rejects if the back end cannot accept a job. */
  check(): Promise<unknown>;
  createWorker(
    processor: Processor<RunJob>,
    options: Omit<WorkerOptions, 'connection'>,
  ): BackendWorker;
  close(): Promise<void>;
}

export type BackendWorker = NodeJS.EventEmitter &
  Pick<
    Worker<RunJob>,
    'concurrency' | 'waitUntilReady' | 'pause' | 'resume' | 'isPaused' | 'close'
  >;

export type OnError = (error: Error) => void;
