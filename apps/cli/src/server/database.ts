import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SharedSettings } from '@mapmill/contracts/settings';
import { hasEmbeddedDatabase, openEmbeddedDatabase } from '@mapmill/embedded-db';
import {
  connectDatabase,
  describeDatabaseError,
  isDatabaseOutage,
  migrateDatabase,
  requirePublicSchema,
  requireSession,
  resolveSslMode,
} from '@mapmill/store';
import type { Logger } from 'pino';
import { readEnvironmentSettings, SSL_SETTINGS } from './settings.ts';

// A server may be started at the same moment as its Postgres.
const START_TIMEOUT_MS = 30_000;
const START_RETRY_MS = 500;

export const WAITING_FOR_MIGRATION = 'waiting for another process to finish migrating';

export interface DatabaseUrls {
  /** For the connection pool. May point to a pooler in any mode. */
  url: string;
  /** For operations that need a dedicated session: LISTEN, the queue, migrations and backups. */
  directUrl: string;
}

interface EmbeddedOptions {
  /** Create the database if the data directory has none. */
  create?: boolean;
  /** Throw if another process is using the data directory. */
  exclusive?: boolean;
}

/** Returns the configured database URLs, or else starts the embedded database and returns its URL. */
export async function locateDatabase(
  { databaseUrl, directUrl, dataDir }: SharedSettings,
  disposables: AsyncDisposableStack,
  { create = false, exclusive = false }: EmbeddedOptions = {},
): Promise<DatabaseUrls> {
  if (databaseUrl) return { url: databaseUrl, directUrl: directUrl ?? databaseUrl };
  if (!create && !hasEmbeddedDatabase(dataDir)) {
    throw new Error(
      `There is no database in ${resolve(dataDir)}. Set MAPMILL_DATA_DIR or DATABASE_URL as for ` +
        'the server, or create a database with `mapmill serve` or `mapmill migrate`.',
    );
  }
  const embedded = await openEmbeddedDatabase(dataDir, { exclusive });
  disposables.defer(() => embedded.close());
  return { url: embedded.connectionString, directUrl: embedded.connectionString };
}

/** Connects to the URLs and returns them with `sslmode` resolved for pg. */
export async function checkUrls(given: DatabaseUrls): Promise<DatabaseUrls> {
  const defaults = readEnvironmentSettings(SSL_SETTINGS);
  const url = await resolveSslMode(given.url, defaults);
  await requirePublicSchema(url);
  if (given.directUrl === given.url) return { url, directUrl: url };
  return { url, directUrl: await resolveSslMode(given.directUrl, defaults) };
}

export function openPool(url: string, settings: SharedSettings, disposables: AsyncDisposableStack) {
  const { db, close } = connectDatabase(url, settings.databasePoolSize);
  disposables.defer(close);
  return db;
}

/** Waits for Postgres, applies migrations and opens a connection pool. */
export async function openDatabase(
  settings: SharedSettings,
  logger: Logger,
  disposables: AsyncDisposableStack,
  options: EmbeddedOptions = {},
) {
  const given = await locateDatabase(settings, disposables, options);
  const urls = await retryOnDatabaseOutage(logger, async () => {
    const checked = await checkUrls(given);
    await requireSession(checked.directUrl);
    await migrateDatabase(checked.directUrl, { onWait: () => logger.warn(WAITING_FOR_MIGRATION) });
    return checked;
  });
  return { ...urls, db: openPool(urls.url, settings, disposables) };
}

/** Retries `step` during a database outage, for up to `START_TIMEOUT_MS`. */
export async function retryOnDatabaseOutage<Result>(
  logger: Logger,
  step: () => Promise<Result>,
): Promise<Result> {
  let deadline: number | undefined;
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if (!isDatabaseOutage(error) || Date.now() >= (deadline ?? Infinity))
        throwDatabaseError(error);
      if (deadline === undefined) logger.warn({ err: error }, 'waiting for the database');
      deadline ??= Date.now() + START_TIMEOUT_MS;
      await sleep(START_RETRY_MS);
    }
  }
}

export function throwDatabaseError(error: unknown): never {
  throw new Error(`Cannot use the database: ${describeDatabaseError(error)}`, { cause: error });
}
