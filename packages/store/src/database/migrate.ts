import { withClient } from './client.ts';
import { requireSession } from './requirements.ts';
import { CURRENT_SCHEMA, readSchemaHash, requireKnownSchema } from './schemas.ts';

const MIGRATION_LOCK = 7_310_216_001;

export interface MigrateOptions {
  /** The hash of the schema to stop at. */
  to?: string;
  /** Called before waiting for another process that is migrating. */
  onWait?: () => void;
}

/** Migrates the schema, and returns the number of migrations applied. */
export async function migrateDatabase(
  connectionString: string,
  { to = CURRENT_SCHEMA, onWait }: MigrateOptions = {},
): Promise<number> {
  // Checked first because importing Prisma's migration tools dominates the startup time.
  const from = await withClient(connectionString, readSchemaHash);
  if (from === to) return 0;
  if (from) requireKnownSchema(from);

  await requireSession(connectionString);
  return withClient(connectionString, async (client) => {
    // The advisory lock serialises concurrent migrations. Closing the connection releases it.
    const attempt = await client.query('SELECT WHERE pg_try_advisory_lock($1)', [MIGRATION_LOCK]);
    if (attempt.rowCount === 0) {
      onWait?.();
      await client.query('SELECT pg_advisory_lock($1)', [MIGRATION_LOCK]);
    }
    if ((await readSchemaHash(client)) === to) return 0;
    const { applyMigrations } = await import('./prisma-migrations.ts');
    return applyMigrations(client, to);
  });
}

/** Whether any version of mapmill has been installed in this database. */
export async function hasSchema(connectionString: string): Promise<boolean> {
  return (await withClient(connectionString, readSchemaHash)) !== undefined;
}
