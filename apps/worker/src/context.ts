import type { Database } from '@mapmill/store';
import type { Logger } from 'pino';
import type { PostgresHostCoordinator } from './hosts/postgres-coordinator.ts';
import type { WorkerMetrics } from './metrics.ts';
import type { WorkerSettings } from './settings.ts';

/** The dependencies of every worker component. */
export interface WorkerContext {
  db: Database;
  settings: WorkerSettings;
  logger: Logger;
  metrics: WorkerMetrics;
  hostCoordinator: PostgresHostCoordinator;
}
