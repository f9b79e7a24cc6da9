import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { SettingsOf } from '@mapmill/contracts/settings';
import type { Logger } from 'pino';
import { collectDefaultMetrics, type Registry } from 'prom-client';
import type { METRICS_SETTINGS } from './settings.ts';

interface MetricsServerOptions {
  settings: SettingsOf<typeof METRICS_SETTINGS>;
  logger: Logger;
  registry: Registry;
  /** Reads the metrics of another process, to append to those of `registry`. */
  readWorkerMetrics?: (() => Promise<string>) | undefined;
}

/** Serves `/metrics` and `/healthz` if `metricsPort` is set. */
export async function serveMetrics(
  { settings, logger, registry, readWorkerMetrics }: MetricsServerOptions,
  disposables: AsyncDisposableStack,
): Promise<void> {
  if (settings.metricsPort === undefined) return;
  collectDefaultMetrics({ register: registry });

  const server = createServer((request, response) => {
    const path = request.url?.split('?')[0];
    if (path === '/healthz') return void response.end('ok\n');
    if (path !== '/metrics') return void response.writeHead(404).end();
    Promise.all([registry.metrics(), readWorkerMetrics?.()]).then(
      (texts) => response.setHeader('content-type', registry.contentType).end(texts.join('')),
      () => response.writeHead(503).end(),
    );
  });
  await once(server.listen(settings.metricsPort, settings.metricsHost), 'listening');
  disposables.defer(() => void server.close());
  logger.info({ port: (server.address() as AddressInfo).port }, 'metrics served');
}
