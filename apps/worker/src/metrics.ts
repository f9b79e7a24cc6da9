import { Counter, Gauge, Histogram, type Registry } from 'prom-client';

export type WorkerMetrics = ReturnType<typeof createMetrics>;

export function createMetrics(registry: Registry) {
  const registers = [registry];
  return {
    activeRuns: new Gauge({
      name: 'mapmill_worker_active_runs',
      help: 'Runs that this worker is executing.',
      registers,
    }),
    attemptSeconds: new Histogram({
      name: 'mapmill_worker_attempt_duration_seconds',
      help: 'Attempts at runs, by outcome: completed, failed, released or revoked.',
      labelNames: ['outcome'],
      buckets: [0.05, 0.25, 1, 2.5, 10, 30, 60, 150, 600, 3600, 21_600],
      registers,
    }),
    expiredLeases: new Counter({
      name: 'mapmill_worker_expired_leases_total',
      help: 'Expired leases that this worker reclaimed, by outcome.',
      labelNames: ['outcome'],
      registers,
    }),
    deliveries: new Counter({
      name: 'mapmill_worker_webhook_attempts_total',
      help: 'Webhook delivery attempts, by resulting status.',
      labelNames: ['status'],
      registers,
    }),
  };
}
