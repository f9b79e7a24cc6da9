import { MapmillError } from '@mapmill/contracts';
import { SHARED_SETTINGS, type SharedSettings } from '@mapmill/contracts/settings';
import { hasSchema, migrateDatabase, type Database } from '@mapmill/store';
import { UsageError } from '../failure.ts';
import {
  throwDatabaseError,
  checkUrls,
  locateDatabase,
  openPool,
  WAITING_FOR_MIGRATION,
  type DatabaseUrls,
} from '../server/database.ts';
import { readEnvironmentSettings } from '../server/settings.ts';

interface DatabaseContext extends DatabaseUrls {
  settings: SharedSettings;
  disposables: AsyncDisposableStack;
}

/**
 * Calls `action` with the URLs of the configured database, without migrating it. Unless `create` is
 * set, the database must already have mapmill's schema.
 */
export async function withDatabaseUrls<Result>(
  { create }: { create: boolean },
  action: (context: DatabaseContext) => Promise<Result>,
): Promise<Result> {
  const settings = readEnvironmentSettings(SHARED_SETTINGS);
  await using disposables = new AsyncDisposableStack();
  const given = await locateDatabase(settings, disposables, { create });
  const urls = await checkUrls(given).catch(throwDatabaseError);
  if (!create && !(await hasSchema(urls.url).catch(throwDatabaseError))) {
    throw new Error(
      "That database has none of mapmill's tables. Check DATABASE_URL or MAPMILL_DATA_DIR, " +
        'or create them with `mapmill migrate`.',
    );
  }
  return await action({ ...urls, settings, disposables });
}

/** Runs an admin command on an existing database. */
export function withDatabase<Result>(
  action: (db: Database, settings: SharedSettings) => Promise<Result>,
): Promise<Result> {
  return withDatabaseUrls({ create: false }, async (context) => {
    const { url, settings, disposables } = context;
    await updateSchema(context);
    return action(openPool(url, settings, disposables), settings).catch((error: unknown) => {
      if (error instanceof UsageError || error instanceof MapmillError) throw error;
      return throwDatabaseError(error);
    });
  });
}

export async function migrate(): Promise<void> {
  const migrations = await withDatabaseUrls({ create: true }, updateSchema);
  process.stdout.write(`The database is up to date. Migrations applied: ${migrations}.\n`);
}

function updateSchema({ directUrl }: DatabaseUrls): Promise<number> {
  const onWait = () => process.stderr.write(`mapmill: ${WAITING_FOR_MIGRATION}\n`);
  return migrateDatabase(directUrl, { onWait }).catch(throwDatabaseError);
}
