import { API_SETTINGS, startApi, type ApiOptions } from '@mapmill/api';
import { ensureBootstrapKey } from '@mapmill/store';
import { WORKER_SETTINGS } from '@mapmill/worker/settings';
import { Registry } from 'prom-client';
import { formatBanner } from './banner.ts';
import { openDatabase, retryOnDatabaseOutage } from './database.ts';
import { runUntilSignalled } from './lifecycle.ts';
import { createLogger } from './logger.ts';
import { serveMetrics } from './metrics-server.ts';
import { openQueue } from './queue.ts';
import { METRICS_SETTINGS, readEnvironmentSettings, buildWorkerEnvironment } from './settings.ts';
import { WorkerSupervisor } from './supervisor.ts';

/** `mapmill serve`, or without a worker `mapmill api`. */
export async function serve({ withWorker }: { withWorker: boolean }): Promise<void> {
  const tables = { ...API_SETTINGS, ...WORKER_SETTINGS, ...METRICS_SETTINGS };
  const settings = readEnvironmentSettings(tables);
  const logger = createLogger('api', settings.logLevel);
  const registry = new Registry();

  await runUntilSignalled(logger, settings.shutdownGraceMs, async (disposables) => {
    const database = await openDatabase(settings, logger, disposables, {
      create: withWorker,
      exclusive: withWorker,
    });
    const { db, directUrl: databaseUrl } = database;
    const { queue, dispatch } = await openQueue(database, settings, logger, disposables);
    const ensureKey = () =>
      retryOnDatabaseOutage(logger, () => ensureBootstrapKey(db, settings.bootstrapKey));
    const chosenKey = settings.bootstrapKey ? await ensureKey() : undefined;

    const worker = withWorker
      ? new WorkerSupervisor(buildWorkerEnvironment(database), logger)
      : undefined;
    disposables.defer(() => worker?.stop());
    await worker?.start();
    const readWorkerMetrics = worker && (() => worker.readMetrics());
    await serveMetrics({ settings, logger, registry, readWorkerMetrics }, disposables);

    const queueError = queue.currentError;
    const api = await listen({ db, databaseUrl, dispatch, queueError, settings, logger, registry });
    // Stop both concurrently, so that a worker that SIGINT has stopped is not restarted.
    disposables.defer(async () => {
      await Promise.all([api.close(), worker?.stop()]);
    });
    // Generate the key last, so that a startup failure cannot prevent it from being printed.
    process.stdout.write(formatBanner(api.origin, chosenKey ?? (await ensureKey()), settings));
  });
}

async function listen(options: ApiOptions) {
  try {
    return await startApi(options);
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall !== 'listen' && syscall !== 'getaddrinfo') throw error;
    const { host, port } = options.settings;
    const cause = code === 'EADDRINUSE' ? 'the port is in use' : code;
    throw new Error(
      `Cannot listen on ${host}:${port}: ${cause}. Set MAPMILL_PORT or MAPMILL_HOST to another.`,
      { cause: error },
    );
  }
}
