import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { openEmbeddedDatabase } from '@mapmill/embedded-db';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startListedSite } from '../../api/support.ts';
import { createMonitor, startChangingSite } from '../../monitors/support.ts';
import { getCleanEnvironment, CLI, ROOT, runCli, createTempDirectory } from '../../support/cli.ts';
import { createApiClient, startServer } from '../../support/server.ts';
import { queryDatabase } from '../../support/services.ts';
import { usePostgres, useProcess } from './use-server.ts';

const postgres = usePostgres(async () => ['timezone=Asia/Kathmandu']);
const directory = createTempDirectory();
afterAll(directory.remove);

const createPostgresDatabase = async () => ({ DATABASE_URL: await postgres.createDatabase() });

async function expectCliSuccess(env, ...args) {
  const { code, stderr } = await runCli(args, { env });
  expect(code, stderr).toBe(0);
}

async function copyDatabase(from, to) {
  const file = join(directory.path, 'mapmill.backup');
  await expectCliSuccess(from, 'backup', file);
  await expectCliSuccess(to, 'restore', file);
  return to;
}

/** Every row, sequence and foreign key, read without the code under test. */
async function readContents({ DATABASE_URL, MAPMILL_DATA_DIR }) {
  const embedded = MAPMILL_DATA_DIR && (await openEmbeddedDatabase(MAPMILL_DATA_DIR));
  const query = async (sql) =>
    (await queryDatabase(DATABASE_URL ?? embedded.connectionString, sql)).map(Object.values);
  const found = {
    sequences: await query(
      `SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = 'public' ORDER BY 1`,
    ),
    keys: await query(`SELECT conname FROM pg_constraint
      WHERE contype = 'f' AND convalidated AND connamespace = 'public'::regnamespace ORDER BY 1`),
  };
  const tables = `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'workers'`;
  for (const [table] of await query(tables)) {
    found[table] = (await query(`SELECT * FROM ${table}`)).map((row) => JSON.stringify(row)).sort();
  }
  await embedded?.close();
  return found;
}

async function createReleasedDatabase() {
  const original = await createPostgresDatabase();
  const dump = readFileSync(join(ROOT, 'test/upgrade/dumps/0.1.0.sql'), 'utf8');
  await queryDatabase(original.DATABASE_URL, dump);
  await queryDatabase(original.DATABASE_URL, `UPDATE api_keys SET name = $1`, [
    'tab\t "quote" \\N \\u0000 \n\u2028 😀',
  ]);
  return original;
}

test('restoring a 0.1.0 backup equals migrating its database', async () => {
  const original = await createReleasedDatabase();
  // As Compose leaves a new database: empty, and at a later schema than the backup's.
  const target = await createPostgresDatabase();
  await expectCliSuccess(target, 'migrate');

  await copyDatabase(original, target);
  await expectCliSuccess(original, 'migrate');
  expect(await readContents(target)).toEqual(await readContents(original));
});

test('backup and restore preserve all data between Postgres and the embedded database', async () => {
  const original = await createReleasedDatabase();
  await expectCliSuccess(original, 'migrate');
  const expected = await readContents(original);
  expect(expected.link_chunks.length).toBeGreaterThan(1);

  const embedded = await copyDatabase(original, { MAPMILL_DATA_DIR: join(directory.path, 'data') });
  expect(await readContents(embedded)).toEqual(expected);
  expect(await readContents(await copyDatabase(embedded, await createPostgresDatabase()))).toEqual(
    expected,
  );
});

test("a monitor's feed continues from its cursor after a restore into either database type", async () => {
  const site = await startChangingSite({ a: ['/0'], b: ['/b'] });
  const first = await startServer();
  onTestFinished(() => first.stop());
  const api = createApiClient(first.origin);
  const config = { headers: { 'x-token': 'kept' } };
  const monitor = await createMonitor(api, [site.origin], { config });
  await monitor.check();

  let source = first.env;
  const targets = [
    await createPostgresDatabase(),
    { MAPMILL_DATA_DIR: join(directory.path, 'monitor') },
  ];
  for (const [index, target] of targets.entries()) {
    source = await copyDatabase(source, target);
    Object.assign(api, (await useProcess('serve', target)).api);
    site.publish({ a: [`/${index + 1}`] });
    expect(await monitor.checkAndReadChanges()).toEqual([
      `added /${index + 1}`,
      `removed /${index}`,
    ]);
    expect(site.requests.at(-1).headers['x-token']).toBe('kept');
  }
  expect(await monitor.checks()).toHaveLength(3);
});

test.for(['Postgres', 'embedded'])(
  'a piped backup of a busy %s database is a consistent snapshot',
  async (kind) => {
    const site = await startListedSite(50);
    onTestFinished(site.close);
    const source = kind === 'Postgres' ? await createPostgresDatabase() : {};
    const server = await (source.DATABASE_URL ? useProcess('serve', source) : startServer());
    onTestFinished(() => server.stop());
    const target = await createPostgresDatabase();

    let isBusy = true;
    await server.api.map(site.origin);
    const load = Array.from({ length: 4 }, async () => {
      while (isBusy) expect((await server.api.map(site.origin)).status).toBe('completed');
    });
    const pipe = '"$0" "$1" backup | DATABASE_URL="$2" "$0" "$1" restore';
    await promisify(execFile)('sh', ['-c', pipe, process.execPath, CLI, target.DATABASE_URL], {
      env: { ...getCleanEnvironment(), ...server.env, ...source },
    }).finally(() => (isBusy = false));
    await Promise.all(load);

    const [counts] = await queryDatabase(
      target.DATABASE_URL,
      `SELECT (SELECT count(*) FROM runs) AS runs, (SELECT count(*) FROM ledger) AS charges,
       (SELECT run_count FROM workspaces) AS counted,
       (SELECT count(*) FROM runs WHERE status = 'completed'
        AND NOT EXISTS (SELECT FROM link_chunks WHERE run_id = runs.id)) AS without_links`,
    );
    expect(Number(counts.runs)).toBeGreaterThan(1);
    expect(counts).toMatchObject({
      charges: counts.runs,
      counted: counts.runs,
      without_links: '0',
    });
  },
);

test('a restore that fails halfway leaves the database empty, and can be repeated', async () => {
  const [source, target] = await Promise.all([createPostgresDatabase(), createPostgresDatabase()]);
  await Promise.all([expectCliSuccess(source, 'migrate'), expectCliSuccess(target, 'migrate')]);
  await expectCliSuccess(source, 'keys', 'create');
  const file = join(directory.path, 'halfway.backup');
  await expectCliSuccess(source, 'backup', file);
  const empty = await readContents(target);

  const alterTable = (change) =>
    queryDatabase(target.DATABASE_URL, `ALTER TABLE workspaces ${change}`);
  await alterTable('ADD CONSTRAINT refuse CHECK (false)');
  const failed = await runCli(['restore', file], { env: target });
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('"refuse"') });
  expect(await readContents(target)).toEqual(empty);

  await alterTable('DROP CONSTRAINT refuse');
  await expectCliSuccess(target, 'restore', file);
  expect(await readContents(target)).toEqual(await readContents(source));
});

test("pg_dump on the embedded database's socket does not affect the server", async () => {
  const server = await startServer();
  onTestFinished(() => server.stop());
  const socket = join(server.env.MAPMILL_DATA_DIR, 'socket');
  const dumped = promisify(execFile)('pg_dump', ['--host', socket, '--username', 'postgres']);
  // pg_dump clears its search_path, and then fails on the server version.
  await expect(dumped).rejects.toThrow(/version/);
  expect((await server.api.get('/runs')).status).toBe(200);
});
