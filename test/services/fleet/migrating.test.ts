import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { startListedSite } from '../../api/support.ts';
import { runCli, startCli } from '../../support/cli.ts';
import { waitUntil } from '../../support/server.ts';
import { queryDatabase } from '../../support/services.ts';
import { expectDumpToMigrate, loadDump, versions } from '../../upgrade/dumps.ts';
import { useRelay } from './relay.ts';
import { useProcess, usePostgres } from './use-server.ts';

const postgres = usePostgres();

async function acquireMigrationLock(url) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  onTestFinished(() => client.end());
  await client.query('SELECT pg_advisory_lock(7310216001)');
  return () => client.end();
}

test.each(versions)(
  'migrates a Postgres database written by %s without data loss',
  async (version) => {
    const env = { DATABASE_URL: await postgres.createDatabase() };
    await loadDump(version, env.DATABASE_URL);
    await expectDumpToMigrate(version, env);
  },
);

test('a command waits for the migration lock, with a message, only if it must migrate', async () => {
  const env = { DATABASE_URL: await postgres.createDatabase() };
  const release = await acquireMigrationLock(env.DATABASE_URL);
  const migrating = startCli(['migrate'], { env });
  await waitUntil(() => migrating.output.stderr.includes('waiting for another process'));
  await release();
  expect(await migrating.exited).toMatchObject({ code: 0 });

  await acquireMigrationLock(env.DATABASE_URL);
  expect(await runCli(['workspaces', 'list'], { env })).toMatchObject({ code: 0, stderr: '' });
});

test('an admin command creates no tables in a database that has none', async () => {
  const env = { DATABASE_URL: await postgres.createDatabase() };
  const { code, stderr } = await runCli(['keys', 'create'], { env });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('mapmill migrate') });
  expect(await queryDatabase(env.DATABASE_URL, 'SELECT FROM pg_stat_user_tables')).toEqual([]);
});

test('a worker starts despite a disconnect at each startup step', async () => {
  const site = await startListedSite(3);
  onTestFinished(site.close);
  const url = await postgres.createDatabase();
  const steps = [
    /LISTEN mapmill_probe/,
    /prisma\.signatures/,
    /pg_try_advisory_lock/,
    /CREATE TABLE "public"/,
    /SET search_path/,
    /CREATE SCHEMA IF NOT EXISTS "bullmq"/,
    /server_version_num.*FROM "bullmq"\.migration/s,
    /application_name/,
    /INSERT INTO workers/,
  ];
  const relay = await useRelay(url);
  const remaining = relay.disconnectOnce(steps);

  await useProcess('worker', { DATABASE_URL: relay.url });
  const { api } = await useProcess('api', { DATABASE_URL: url });
  expect(await api.map(site.origin)).toMatchObject({ status: 'completed' });
  expect([...remaining]).toEqual([]);
});
