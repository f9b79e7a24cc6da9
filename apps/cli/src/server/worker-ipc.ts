// The worker's side of supervisor.ts. These functions do nothing without an IPC channel.
import { collectDefaultMetrics, type Registry } from 'prom-client';

export interface WorkerReport {
  metrics?: string;
}

export function exitWithSupervisor(): void {
  if (!process.send) return;
  if (!process.connected) process.exit(1);
  process.on('disconnect', () => process.exit(1));
  // The channel alone must not keep a worker that failed to start alive.
  process.channel?.unref();
}

/** Reports that the worker has started, then responds to each message with its metrics. */
export function reportToSupervisor(registry: Registry): void {
  const report = (message: WorkerReport) => process.send?.(message, () => {});
  let isCollecting = false;

  process.on('message', () => {
    // The prefix distinguishes them from the parent's metrics.
    if (!isCollecting) collectDefaultMetrics({ register: registry, prefix: 'mapmill_worker_' });
    isCollecting = true;
    void registry.metrics().then((metrics) => report({ metrics }));
  });
  report({});
}
