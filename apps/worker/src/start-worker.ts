import type { Dispatcher, RunQueue } from '@mapmill/queue';
import { listenForEndedRuns, type Database } from '@mapmill/store';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { PostgresHostCoordinator } from './hosts/postgres-coordinator.ts';
import { createMetrics } from './metrics.ts';
import { MonitorScheduler } from './monitors/scheduler.ts';
import { registerWorker } from './registration.ts';
import { waitWithTimeout } from './repeat.ts';
import { Runner } from './runs/runner.ts';
import { getHeartbeatIntervalMs, type WorkerSettings } from './settings.ts';
import { runCleanupLoop, runSweepLoop } from './sweep.ts';
import { WebhookSender } from './webhooks/sender.ts';

// If Postgres is down, the runs' leases expire instead.
const RELEASE_TIMEOUT_MS = 3000;

export interface WorkerOptions {
  db: Database;
  databaseUrl: string;
  queue: RunQueue;
  dispatch: Dispatcher['dispatch'];
  settings: WorkerSettings;
  logger: Logger;
  registry: Registry;
}

/** Starts claiming runs, sweeping and delivering webhooks. `close` releases unfinished runs. */
export async function startWorker(options: WorkerOptions): Promise<{ close: () => Promise<void> }> {
  const { db, queue, dispatch, settings, logger } = options;
  const hostCoordinator = new PostgresHostCoordinator(db, logger);
  const context = {
    db,
    settings,
    logger,
    hostCoordinator,
    metrics: createMetrics(options.registry),
  };

  const deregister = await registerWorker(context, queue.currentError);
  const stopController = new AbortController();
  const runner = new Runner(context);
  const webhooks = new WebhookSender(context, stopController.signal);
  const hooks = { dispatch, mapper: runner.mapper, onCheckEnded: () => webhooks.trigger() };
  const monitors = new MonitorScheduler(context, hooks, stopController.signal);
  const stopListening = listenForEndedRuns(options.databaseUrl, {
    onRunEnded(runId) {
      runner.revoke(runId);
      webhooks.trigger();
      monitors.trigger();
    },
    onStopRequested: (runId) => runner.stop(runId),
    onHostPaused: hostCoordinator.applyPause,
    onConnected() {
      void runner.sendHeartbeat();
      void hostCoordinator.replayPauses();
    },
    pingIntervalMs: getHeartbeatIntervalMs(settings),
  });
  // Does not wait for the previous heartbeat, which may be stuck on a dead connection.
  const heartbeat = setInterval(
    () => void runner.sendHeartbeat(),
    getHeartbeatIntervalMs(settings),
  );
  const consumer = queue.consume({
    concurrency: settings.workerConcurrency,
    lockMs: settings.leaseMs,
    handle: (job) => runner.execute(job),
    onRemoved(job) {
      // A dispatch would return a declined job immediately, so the next sweep enqueues it.
      if (!runner.wasDeclined(job)) dispatch(job.workspaceId);
    },
    isBusy: () => runner.isBusy,
  });
  const background = Promise.all([
    runSweepLoop(context, dispatch, stopController.signal),
    runCleanupLoop(context, stopController.signal),
    webhooks.run(),
    monitors.run(),
  ]);
  logger.info('worker started');

  return {
    async close() {
      consumer.stopTaking();
      stopController.abort();
      await waitWithTimeout(settings.shutdownGraceMs, runner.drain());
      await waitWithTimeout(
        RELEASE_TIMEOUT_MS,
        Promise.all([runner.releaseAll(), background, deregister()]),
      );
      clearInterval(heartbeat);
      await Promise.all([consumer.close(), stopListening()]);
      logger.info('worker stopped');
    },
  };
}
