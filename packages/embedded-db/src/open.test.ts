import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { openEmbeddedDatabase } from './open.ts';

const directory = mkdtempSync(join(tmpdir(), 'mapmill-test-'));
let databases;

// Three callers at once: one starts the database, and two attach to it.
beforeAll(async () => {
  databases = await Promise.all([1, 2, 3].map(() => openEmbeddedDatabase(directory)));
  // Now, so that the last test need not wait for the vacuum's timer.
  const client = new pg.Client(databases[0].connectionString);
  await client.connect();
  await client.query(
    'CREATE TABLE deleted AS SELECT generate_series(1, 5000); DELETE FROM deleted',
  );
  await client.end();
});
afterAll(async () => {
  await Promise.all(databases.map((database) => database.close()));
  rmSync(directory, { recursive: true });
});

async function connect(database = databases[0]) {
  const client = new pg.Client({ connectionString: database.connectionString });
  client.on('error', () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

let first;
let second;
const readValues = async () => (await second.query('SELECT n FROM numbers')).rows.map(({ n }) => n);

beforeEach(async () => {
  [first, second] = await Promise.all([connect(databases[1]), connect(databases[2])]);
  await first.query('DROP TABLE IF EXISTS numbers; CREATE TABLE numbers (n int)');
});

test("a client never sees, or joins, another's open transaction", async () => {
  await first.query('BEGIN; INSERT INTO numbers VALUES (1)');
  const inserted = second.query('INSERT INTO numbers VALUES (2)');
  await sleep(20);
  await first.query('ROLLBACK');
  await inserted;
  expect(await readValues()).toEqual([2]);
});

test('rolls back the transaction of a client that disconnects', async () => {
  await first.query('BEGIN; INSERT INTO numbers VALUES (1)');
  first.connection.stream.destroy();
  expect(await readValues()).toEqual([]);
});

test('disconnects a client that is idle in a transaction', async () => {
  await first.query('BEGIN; INSERT INTO numbers VALUES (1)');
  expect(await readValues()).toEqual([]);
  await expect(first.query('COMMIT')).rejects.toThrow(/Connection|connection/);
});

test('an error reaches only the client that caused it', async () => {
  const failing = first.query('SELECT 1 / $1::int', [0]).catch((error) => error.code);
  expect(await Promise.all([failing, readValues()])).toEqual(['22012', []]);
  expect((await first.query('SELECT 1 AS one')).rows).toEqual([{ one: 1 }]);
});

test('a notification goes to the listener, not to its sender', async () => {
  const notifications = [];
  first.on('notification', ({ payload }) => notifications.push(`first ${payload}`));
  second.on('notification', ({ payload }) => notifications.push(`second ${payload}`));
  await first.query('LISTEN news');
  await second.query('SELECT pg_notify($1, $2)', ['news', 'hello']);
  await expect.poll(() => notifications).toEqual(['first hello']);
});

test('clients may give different prepared statements the same name', async () => {
  const runPrepared = async (client, text) =>
    (await client.query({ name: 'same', text })).rows[0].n;
  for (let round = 0; round < 2; round += 1) {
    expect(await runPrepared(first, 'SELECT 1 AS n')).toBe(1);
    expect(await runPrepared(second, 'SELECT 2 AS n')).toBe(2);
  }
});

const readSetting = async (client, name) => (await client.query(`SHOW ${name}`)).rows[0][name];

test.for([
  `SELECT pg_catalog.set_config('search_path', '', false)`,
  `/* comment */ set search_path = 'it''s'`,
  `BEGIN; SET search_path = ''; COMMIT`,
  `DO $$ BEGIN EXECUTE 'SET search_path = other'; END $$`,
  'SET default_transaction_read_only = on',
  'SET ROLE pg_monitor',
  'SET SESSION AUTHORIZATION pg_monitor',
])('isolates settings between clients: %s', async (sql) => {
  const insert = (client) => client.query('INSERT INTO numbers VALUES (1)');
  await first.query(sql);
  await insert(second);
  await expect(insert(first)).rejects.toThrow(/not exist|read-only|permission/);
  await first.end();
  await insert(second);
  expect(await readValues()).toEqual([1, 1]);
});

test('a setting lasts only if its transaction commits', async () => {
  const before = await readSetting(first, 'work_mem');
  for (const [ending, expected] of [
    ['ROLLBACK', before],
    ['COMMIT', '7MB'],
  ]) {
    for (const sql of ['BEGIN', `SET work_mem = '7MB'`, ending]) await first.query(sql);
    expect(await readSetting(second, 'work_mem')).toBe(before);
    expect(await readSetting(first, 'work_mem')).toBe(expected);
  }
});

test("drops a client's temporary tables and prepared statements on disconnect", async () => {
  await first.query('CREATE TEMP TABLE numbers (n int); INSERT INTO numbers VALUES (1)');
  await first.query('PREPARE dump AS SELECT 1');
  await first.end();
  await expect.poll(readValues).toEqual([]);
  await second.query('PREPARE dump AS SELECT 2');
});

test("a client's idle timeout does not stop the database", async () => {
  await first.query('SET idle_in_transaction_session_timeout = 20; SET idle_session_timeout = 20');
  await first.query('BEGIN');
  await sleep(60);
  await first.query('COMMIT');
  expect(await readValues()).toEqual([]);
});

test('round-trips a 5 MB value', async () => {
  const bytes = Buffer.alloc(5_000_000, 'mapmill');
  const { rows } = await first.query('SELECT $1::bytea AS bytes', [bytes]);
  expect(rows[0].bytes.equals(bytes)).toBe(true);
});

test('vacuums dead rows automatically', async () => {
  const readTableSize = async () =>
    (await first.query(`SELECT pg_relation_size('deleted') AS n`)).rows[0].n;
  await expect.poll(readTableSize, { interval: 250 }).toBe('0');
});
