import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { runConfigSchema } from '@mapmill/contracts';
import { listenForEndedRuns } from '@mapmill/store';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { getSessionCookieName } from './account/session-cookie.ts';
import { createApp } from './app.ts';
import { Downloads } from './http/downloads.ts';
import { rejectMalformedRequest } from './http/errors.ts';
import { RunWaiters } from './runs/run-waiters.ts';
import type { Services } from './services.ts';

const DRAIN_MS = 10_000;
// Exceeds the usual 60 s of load balancers, so that they close idle connections first.
const KEEP_ALIVE_MS = 65_000;

export interface ApiOptions extends Pick<Services, 'db' | 'settings' | 'dispatch' | 'queueError'> {
  databaseUrl: string;
  logger: Logger;
  /** The registry for the API's metrics. The caller serves it. */
  registry: Registry;
}

export interface RunningApi {
  origin: string;
  /** Responds to waiting requests, gives downloads `DRAIN_MS` to finish, and stops the server. */
  close: () => Promise<void>;
}

export async function startApi(options: ApiOptions): Promise<RunningApi> {
  const { databaseUrl, logger, registry, ...dependencies } = options;
  const { settings } = dependencies;
  const waiters = new RunWaiters();
  const services: Services = {
    ...dependencies,
    defaultConfig: runConfigSchema(settings).parse({}),
    waiters,
    downloads: new Downloads(),
    sessionCookie: await getSessionCookieName(dependencies.db),
  };
  const app = createApp(services, logger, registry);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, app);
  server.on('clientError', rejectMalformedRequest);
  await once(server.listen(settings.port, settings.host), 'listening');

  const stopListening = listenForEndedRuns(databaseUrl, {
    onRunEnded: (runId) => waiters.notify(runId),
    onConnected: () => waiters.notifyAll(),
    pingIntervalMs: settings.listenPingMs,
  });
  return {
    origin: getOrigin(server),
    async close() {
      waiters.close();
      await Promise.all([drain(server), stopListening()]);
    },
  };
}

function getOrigin(server: Server): string {
  const { address, family, port } = server.address() as AddressInfo;
  if (address === '0.0.0.0' || address === '::') return `http://127.0.0.1:${port}`;
  return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
}

async function drain(server: Server): Promise<void> {
  const closeIdle = setInterval(() => server.closeIdleConnections(), 50);
  const closeAll = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(closeIdle);
  clearTimeout(closeAll);
}
