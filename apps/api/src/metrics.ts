import { readQueueDepth, type Database } from '@mapmill/store';
import type { RequestHandler } from 'express';
import { Gauge, Histogram, type Registry } from 'prom-client';
import { readReadiness } from './readiness.ts';
import type { Services } from './services.ts';

/** Registers the API's metrics, and returns the middleware that times requests. */
export function measureApi(services: Services, registry: Registry): RequestHandler {
  registerQueueDepth(services.db, registry);
  registerHealth(services, registry);
  const duration = new Histogram({
    name: 'mapmill_http_request_duration_seconds',
    help: 'Time from a request to the last byte of its response.',
    labelNames: ['operation', 'status'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [registry],
  });
  return (_request, response, next) => {
    const stopTimer = duration.startTimer();
    response.on('close', () => {
      stopTimer({ operation: response.locals.operation ?? 'other', status: response.statusCode });
    });
    next();
  };
}

function registerQueueDepth(db: Database, registry: Registry): void {
  const read = createSharedQuery(() => readQueueDepth(db));
  const depth: Gauge = new Gauge({
    name: 'mapmill_queue_depth',
    help: 'Unfinished runs in all workspaces.',
    labelNames: ['status'],
    registers: [registry],
    async collect() {
      const counts = await read();
      depth.set({ status: 'pending' }, counts?.pending ?? Number.NaN);
      depth.set({ status: 'processing' }, counts?.processing ?? Number.NaN);
    },
  });
  const age: Gauge = new Gauge({
    name: 'mapmill_queue_oldest_pending_seconds',
    help: 'Age of the oldest pending run.',
    registers: [registry],
    async collect() {
      age.set((await read())?.oldestPendingSeconds ?? Number.NaN);
    },
  });
}

function registerHealth(services: Services, registry: Registry): void {
  const read = createSharedQuery(() => readReadiness(services));
  const queueUp: Gauge = new Gauge({
    name: 'mapmill_queue_up',
    help: '1 while this process and every worker can use the queue, otherwise 0.',
    registers: [registry],
    async collect() {
      queueUp.set((await read())?.queue === 'ok' ? 1 : 0);
    },
  });
  const workers: Gauge = new Gauge({
    name: 'mapmill_workers',
    help: 'Worker processes that are running.',
    registers: [registry],
    async collect() {
      workers.set((await read())?.workers ?? Number.NaN);
    },
  });
}

/**
 * Shares one query between the gauges of a scrape. During a database outage it resolves to
 * undefined, so that the other metrics are still served.
 */
function createSharedQuery<Value>(read: () => Promise<Value>): () => Promise<Value | undefined> {
  let pending: Promise<Value> | undefined;
  return () => (pending ??= read().finally(() => (pending = undefined))).catch(() => undefined);
}
