import pg from 'pg';
import { readContract } from '../database/schemas.ts';

// This table lists the running processes, so it is excluded from backups.
const TRANSIENT_TABLE = 'workers';

/** Makes the text form of values lossless, and disables the role's timeouts. */
export const TRANSACTION_SETTINGS = `
  SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3;
  SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`;

export interface Column {
  name: string;
  isBytes: boolean;
  sequence: string | null;
}

/** The tables of a schema version. Other tables in the database are ignored. */
export function listTables(schema: string): string[] {
  return Object.keys(readContract(schema).storage.namespaces.public.entries.table);
}

export const listDataTables = (schema: string): string[] =>
  listTables(schema).filter((table) => table !== TRANSIENT_TABLE);

export const quoteTable = (table: string): string => `public.${pg.escapeIdentifier(table)}`;

export const quoteTables = (tables: string[]): string => tables.map(quoteTable).join(', ');

export async function readColumns(client: pg.Client, table: string): Promise<Column[]> {
  const { rows } = await client.query<Column>(
    `SELECT attname AS name, atttypid = 'bytea'::regtype AS "isBytes",
       pg_get_serial_sequence($1::text, attname) AS sequence
     FROM pg_attribute
     WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
     ORDER BY attnum`,
    [quoteTable(table)],
  );
  return rows;
}
