import { createPostgresBackend, Queue, runMigrations, Worker } from 'bullmq';
import pg from 'pg';
import { QUEUE_OPTIONS, UNRESPONSIVE_TIMEOUT_MS, type Backend, type OnError } from './backend.ts';

const QUEUE_NAME = 'mapmill-runs';

// Set by statements because a URL's `options` overrides startup options, and poolers reject them.
// Commits need no fsync, because the sweep re-enqueues a job that a crash loses.
const SESSION_SETTINGS = 'SET search_path = bullmq; SET synchronous_commit = off';

/** Needs a connection that keeps its session. Creates or updates the queue's tables. */
export async function openPostgresBackend(
  config: pg.PoolConfig,
  onError: OnError,
): Promise<Backend> {
  const pool = new pg.Pool({
    ...config,
    // A worker keeps one of these for LISTEN.
    max: 3,
    query_timeout: UNRESPONSIVE_TIMEOUT_MS,
    // oxlint-disable-next-line typescript/no-misused-promises -- pg awaits it; its types lag.
    onConnect: (client) => client.on('error', onError).query(SESSION_SETTINGS),
  });
  pool.on('error', onError);
  const options = { connection: pool };

  try {
    const client = await pool.connect();
    await runMigrations(client).finally(() => client.release());
    const queue = new Queue(QUEUE_NAME, { ...QUEUE_OPTIONS, ...options }, createPostgresBackend);
    queue.on('error', onError);
    const check = () => queue.remove('health-check');
    await check();

    return {
      queue: () => queue,
      check,
      createWorker: (processor, workerOptions) =>
        new Worker(QUEUE_NAME, processor, { ...workerOptions, ...options }, createPostgresBackend),
      close: () => queue.close().finally(() => pool.end()),
    };
  } catch (error) {
    await pool.end();
    throw error;
  }
}
