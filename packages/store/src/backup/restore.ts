import pg from 'pg';
import { withClient } from '../database/client.ts';
import { migrateDatabase } from '../database/migrate.ts';
import { isKnownSchema, readSchemaHash } from '../database/schemas.ts';
import {
  BadBackupError,
  FORMAT,
  readRecords,
  type BackupHeader,
  type BackupRecord,
} from './file.ts';
import {
  listDataTables,
  readColumns,
  quoteTables,
  quoteTable,
  listTables,
  TRANSACTION_SETTINGS,
  type Column,
} from './tables.ts';

/** A backup file that has been read to its end and is complete. */
export interface VerifiedBackup extends BackupHeader {
  path: string;
}

export class DatabaseNotEmptyError extends Error {}

export async function verifyBackup(path: string): Promise<VerifiedBackup> {
  let header: BackupHeader | undefined;
  for await (const record of readRecords(path)) {
    if (record.type === 'header') header = record;
  }
  if (header?.format === FORMAT && isKnownSchema(header.schema)) return { ...header, path };
  throw new BadBackupError(`needs mapmill ${header?.version} or later`);
}

/**
 * Atomically loads `backup` into an empty database. The rows are inserted into the backup's schema
 * version, which is then migrated to the current one.
 */
export async function restoreDatabase(url: string, backup: VerifiedBackup): Promise<void> {
  await runTransaction(url, (client) => removeOtherSchema(client, backup.schema));
  await migrateDatabase(url, { to: backup.schema });
  await runTransaction(url, async (client) => {
    const tables = listDataTables(backup.schema);
    await lockEmptyTables(client, tables);
    await runWithoutForeignKeys(client, tables, () => loadRows(client, tables, backup.path));
    await client.query(`ANALYZE ${quoteTables(tables)}`);
  });
  await migrateDatabase(url);
}

/** After an error, closing the connection rolls back. */
function runTransaction(
  url: string,
  callback: (client: pg.Client) => Promise<void>,
): Promise<void> {
  return withClient(url, async (client) => {
    await client.query(`BEGIN; ${TRANSACTION_SETTINGS}`);
    await callback(client);
    await client.query('COMMIT');
  });
}

/** Migrations cannot be reverted, so empty tables of another schema version are dropped. */
async function removeOtherSchema(client: pg.Client, expectedSchema: string): Promise<void> {
  const schema = await readSchemaHash(client);
  if (schema === undefined || schema === expectedSchema) return;
  if (!isKnownSchema(schema)) throw new DatabaseNotEmptyError();
  await lockEmptyTables(client, listDataTables(schema));
  await client.query(`DROP TABLE ${quoteTables(listTables(schema))}; DROP SCHEMA prisma CASCADE`);
}

async function lockEmptyTables(client: pg.Client, tables: string[]): Promise<void> {
  const anyRow = tables.map((table) => `SELECT FROM ${quoteTable(table)}`).join(' UNION ALL ');
  const requireEmpty = async () => {
    if ((await client.query(`${anyRow} LIMIT 1`)).rowCount) throw new DatabaseNotEmptyError();
  };
  // Also checked before locking, because the lock would block a server that uses this database.
  await requireEmpty();
  await client.query(`LOCK TABLE ${quoteTables(tables)}`);
  await requireEmpty();
}

/** Lets `callback` insert rows in any order. Re-adding a foreign key validates it in one pass. */
async function runWithoutForeignKeys(
  client: pg.Client,
  tables: string[],
  callback: () => Promise<void>,
) {
  const { rows: keys } = await client.query<{ drop: string; add: string }>(
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname,
         pg_get_constraintdef(oid)) AS add
     FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY ($1::regclass[])`,
    [tables.map(quoteTable)],
  );
  for (const key of keys) await client.query(key.drop);
  await callback();
  for (const key of keys) await client.query(key.add);
}

interface Target {
  table: string;
  /** In the file's order. */
  columns: Column[];
}

async function loadRows(client: pg.Client, tables: string[], path: string): Promise<void> {
  let target: Target | undefined;
  for await (const record of readRecords(path)) {
    if (record.type === 'table') target = await beginTable(client, tables, record);
    if (record.type === 'rows' && target) await insertRows(client, target, record.rows);
  }
}

async function beginTable(
  client: pg.Client,
  tables: string[],
  record: Extract<BackupRecord, { type: 'table' }>,
): Promise<Target> {
  const existing = tables.includes(record.name) ? await readColumns(client, record.name) : [];
  const columns = record.columns.map((name) => {
    const column = existing.find((candidate) => candidate.name === name);
    if (column) return column;
    throw new BadBackupError(`has a column ${record.name}.${name} that its schema does not have`);
  });
  for (const { name, sequence } of columns) {
    const lastValue = record.sequences[name];
    if (lastValue) await client.query('SELECT setval($1, $2)', [sequence, lastValue]);
  }
  return { table: record.name, columns };
}

async function insertRows(
  client: pg.Client,
  { table, columns }: Target,
  rows: (string | null)[][],
) {
  const values: (Buffer | string | null)[] = [];
  const tuples = rows.map((row) => {
    const parameters = row.map((text, index) => {
      values.push(text !== null && columns[index]?.isBytes ? Buffer.from(text, 'base64') : text);
      return `$${values.length}`;
    });
    return `(${parameters.join(',')})`;
  });
  const names = columns.map(({ name }) => pg.escapeIdentifier(name)).join(', ');
  await client.query(
    `INSERT INTO ${quoteTable(table)} (${names}) OVERRIDING SYSTEM VALUE VALUES ${tuples.join(',')}`,
    values,
  );
}
