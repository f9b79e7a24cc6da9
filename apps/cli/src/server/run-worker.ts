import { startWorker, WORKER_SETTINGS } from '@mapmill/worker';
import { Registry } from 'prom-client';
import { openDatabase } from './database.ts';
import { runUntilSignalled } from './lifecycle.ts';
import { createLogger } from './logger.ts';
import { serveMetrics } from './metrics-server.ts';
import { openQueue } from './queue.ts';
import { METRICS_SETTINGS, readEnvironmentSettings } from './settings.ts';
import { reportToSupervisor, exitWithSupervisor } from './worker-ipc.ts';
import { startWatchdog } from './watchdog.ts';

const EVENT_LOOP_TIMEOUT_MS = 30_000;

/** `mapmill worker`, which is also the child process of `mapmill serve`. */
export async function runWorker(): Promise<void> {
  exitWithSupervisor();
  startWatchdog(EVENT_LOOP_TIMEOUT_MS);
  const settings = readEnvironmentSettings({ ...WORKER_SETTINGS, ...METRICS_SETTINGS });
  const logger = createLogger('worker', settings.logLevel);
  const registry = new Registry();

  await runUntilSignalled(logger, settings.shutdownGraceMs, async (disposables) => {
    const database = await openDatabase(settings, logger, disposables);
    const queue = await openQueue(database, settings, logger, disposables);
    await serveMetrics({ settings, logger, registry }, disposables);
    const { db, directUrl: databaseUrl } = database;
    const worker = await startWorker({ db, databaseUrl, ...queue, settings, logger, registry });
    disposables.defer(worker.close);
    reportToSupervisor(registry);
  });
}
