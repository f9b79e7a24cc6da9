import { VERSION } from '@mapmill/contracts';
import pg from 'pg';
import { withClient } from '../database/client.ts';
import { readSchemaHash, requireKnownSchema } from '../database/schemas.ts';
import { FORMAT, writeRecords, type BackupRecord } from './file.ts';
import {
  listDataTables,
  readColumns,
  quoteTables,
  quoteTable,
  TRANSACTION_SETTINGS,
  type Column,
} from './tables.ts';

// A batch is one line of the file, and one INSERT with a parameter for each value on restore.
const BATCH_BYTES = 2 ** 21;
const MAX_BATCH_VALUES = 10_000;

/**
 * Writes a consistent snapshot of the database to `path`. The schema is not migrated first, so a
 * newer version can back up an older version's database.
 */
export function createBackup(url: string, path: string): Promise<void> {
  return withClient(url, (client) => writeRecords(path, readDatabase(client)));
}

async function* readDatabase(client: pg.Client): AsyncGenerator<BackupRecord> {
  await client.query(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${TRANSACTION_SETTINGS}`);
  const schema = requireKnownSchema(await readSchemaHash(client));
  const tables = listDataTables(schema);
  // ACCESS SHARE blocks only migrations.
  await client.query(`LOCK TABLE ${quoteTables(tables)} IN ACCESS SHARE MODE`);
  const createdAt = new Date().toISOString();
  yield { type: 'header', format: FORMAT, version: VERSION, schema, createdAt };

  let rowCount = 0;
  for (const name of tables) {
    const columns = await readColumns(client, name);
    const sequences = await readSequences(client, columns);
    yield { type: 'table', name, columns: columns.map((column) => column.name), sequences };
    for await (const rows of readRows(client, name, columns)) {
      rowCount += rows.length;
      yield { type: 'rows', rows };
    }
  }
  await client.query('COMMIT');
  yield { type: 'end', rows: rowCount };
}

async function readSequences(client: pg.Client, columns: Column[]) {
  const lastValues: Record<string, string> = {};
  for (const { name, sequence } of columns) {
    if (!sequence) continue;
    const { rows } = await client.query<{ last_value: string }>(
      `SELECT last_value::text FROM ${sequence} WHERE is_called`,
    );
    if (rows[0]) lastValues[name] = rows[0].last_value;
  }
  return lastValues;
}

/** Row sizes range from bytes to megabytes, so `count` adapts to the previous batch's size. */
async function* readRows(client: pg.Client, table: string, columns: Column[]) {
  const values = columns.map(
    ({ name, isBytes }) => pg.escapeIdentifier(name) + (isBytes ? '' : '::text'),
  );
  await client.query(
    `DECLARE backup NO SCROLL CURSOR FOR SELECT ${values.join(', ')} FROM ${quoteTable(table)}`,
  );

  const maxCount = Math.floor(MAX_BATCH_VALUES / columns.length);
  for (let count = 1; ;) {
    const { rows } = await client.query<(Buffer | string | null)[]>({
      text: `FETCH ${count} FROM backup`,
      rowMode: 'array',
    });
    if (rows.length === 0) break;
    yield rows.map((row) => row.map(toText));

    const bytes = rows.flat().reduce((sum, value) => sum + (value?.length ?? 0), 1);
    count = Math.min(Math.ceil((rows.length * BATCH_BYTES) / bytes), count * 2, maxCount);
  }
  await client.query('CLOSE backup');
}

function toText(value: Buffer | string | null): string | null {
  return Buffer.isBuffer(value) ? value.toString('base64') : value;
}
