import { defineInteger, readSettings, type Setting } from '@mapmill/contracts/settings';
import * as z from 'zod';

/** Settings shared by `serve`, `api` and `worker`. */
export const METRICS_SETTINGS = {
  /** The port of /metrics and of the process's /healthz. Unset, no metrics are served. */
  metricsPort: ['MAPMILL_METRICS_PORT', defineInteger(0, 0, 65_535).unwrap().optional()],
  /** The bind address of the metrics port, which has no authentication. */
  metricsHost: ['MAPMILL_METRICS_HOST', z.string().default('127.0.0.1')],
} as const satisfies Record<string, Setting>;

/** libpq variables that apply if the database URL omits them. pg reads the others itself. */
export const SSL_SETTINGS = {
  sslMode: ['PGSSLMODE', z.string().optional()],
  sslRootCert: ['PGSSLROOTCERT', z.string().optional()],
} as const satisfies Record<string, Setting>;

export function readEnvironmentSettings<Table extends Record<string, Setting>>(table: Table) {
  return readSettings(table, process.env);
}

/** Returns the environment of a child worker: the same database, and no metrics port. */
export function buildWorkerEnvironment(urls: {
  url: string;
  directUrl: string;
}): NodeJS.ProcessEnv {
  return {
    ...process.env,
    DATABASE_URL: urls.url,
    DIRECT_URL: urls.directUrl,
    MAPMILL_METRICS_PORT: '',
  };
}
