export { buildConnectionConfig } from './client.ts';
export { connectDatabase } from './connect.ts';
export type { Database, DatabaseConnection } from './connect.ts';
export { describeDatabaseError, isDatabaseOutage } from './errors.ts';
export { listenForEndedRuns } from './listener.ts';
export { hasSchema, migrateDatabase } from './migrate.ts';
export { requirePublicSchema, requireSession } from './requirements.ts';
export { resolveSslMode } from './ssl-mode.ts';
export * from './workers.ts';
