import family from '@prisma/orm-family-sql/family/control';
import adapter from '@prisma/orm-target-postgres/adapter/control';
import driver, { PostgresControlDriver } from '@prisma/orm-target-postgres/driver/control';
import target from '@prisma/orm-target-postgres/target/control';
import { createControlClient } from '@prisma/orm-toolchain/cli/control-api';
import type pg from 'pg';
import { readContract, getMigrationsDirectory } from './schemas.ts';

/** Migrates to the schema version `hash`, and returns the number of migrations applied. */
export async function applyMigrations(client: pg.Client, hash: string): Promise<number> {
  // A role's statement_timeout is meant for requests. DateStyle is what Prisma's parser expects.
  await client.query('SET statement_timeout = 0; SET DateStyle = ISO');
  const control = createControlClient({
    family,
    target,
    adapter,
    // Prisma's own connection sends a startup option that PgBouncer rejects.
    driver: { ...driver, create: async () => new PostgresControlDriver(client) },
    connection: client,
  });
  const migrationsDir = getMigrationsDirectory();
  const result = await control.migrate({
    contract: readContract(hash),
    emittedContractHash: hash,
    migrationsDir,
    target: { kind: 'hash', hash },
    invocation: { cwd: migrationsDir, configPath: undefined, dbGiven: true },
  });
  if (result.ok) return result.value.migrationsApplied;
  const { message, why } = result.failure;
  throw new Error(`The schema could not be migrated: ${[message, why].filter(Boolean).join(': ')}`);
}
