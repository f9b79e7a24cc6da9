// Prisma identifies each schema version by a hash, and stores its contract with the migrations.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { resolveBundledFile } from '@mapmill/contracts/settings';
import type pg from 'pg';
import contractJson from '../../../../prisma/generated/contract.json' with { type: 'json' };

/** The schema that this build expects. */
export const CURRENT_SCHEMA: string = contractJson.storage.storageHash;

/** The database's schema hash, or undefined if it has never been migrated. */
export async function readSchemaHash(client: pg.Client): Promise<string | undefined> {
  const table = await client.query(`SELECT WHERE to_regclass('prisma.signatures') IS NOT NULL`);
  if (table.rowCount === 0) return undefined;
  const { rows } = await client.query<{ core_hash: string }>(
    `SELECT core_hash FROM prisma.signatures WHERE space = 'app'`,
  );
  return rows[0]?.core_hash;
}

/** False for the schema of a newer mapmill version. */
export const isKnownSchema = (hash: string): boolean => existsSync(getContractPath(hash));

export function requireKnownSchema(hash: string | undefined): string {
  if (hash && isKnownSchema(hash)) return hash;
  throw new Error(
    `The schema ${hash} was created by a newer version of mapmill or by another program.`,
  );
}

export const readContract = (hash: string) =>
  JSON.parse(readFileSync(getContractPath(hash), 'utf8')) as typeof contractJson;

export function getMigrationsDirectory(): string {
  const paths = { source: '../../../../prisma/migrations', bundle: 'migrations' };
  return fileURLToPath(resolveBundledFile(import.meta.url, paths));
}

const getContractPath = (hash: string) =>
  join(getMigrationsDirectory(), 'snapshots', hash, 'contract.json');
