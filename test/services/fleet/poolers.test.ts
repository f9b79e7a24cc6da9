import { connectDatabase } from '@mapmill/store';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../support/cli.ts';
import { queryDatabase } from '../../support/services.ts';
import { usePgBouncer } from './pgbouncer.ts';
import { expectServeToMap, usePostgres } from './use-server.ts';

const postgres = usePostgres();
const TRANSACTION_MODE = ['pool_mode = transaction'];

test('migrates a database and completes 60 runs through a default PgBouncer', async () => {
  await expectServeToMap({ DATABASE_URL: await usePgBouncer(await postgres.createDatabase()) }, 60);
});

test('works through a PgBouncer that ignores startup options', async () => {
  const ignore = 'ignore_startup_parameters = options,idle_in_transaction_session_timeout';
  const url = await usePgBouncer(await postgres.createDatabase(), [ignore]);
  await expectServeToMap({ DATABASE_URL: url });
});

test('a transaction pooler works with DIRECT_URL, and the error without it names the setting', async () => {
  const direct = await postgres.createDatabase();
  const env = { DATABASE_URL: await usePgBouncer(direct, TRANSACTION_MODE) };
  await expectServeToMap({ ...env, DIRECT_URL: direct }, 20);

  const [server, admin] = await Promise.all([
    runCli(['api'], { env }),
    runCli(['keys', 'list'], { env }),
  ]);
  expect(server).toMatchObject({ code: 1, stderr: expect.stringMatching(/Set DIRECT_URL/) });
  expect(admin).toMatchObject({ code: 0, stdout: expect.stringContaining('Bootstrap key') });
});

test('behind a transaction pooler, idle transactions time out and no setting leaks', async () => {
  const direct = await postgres.createDatabase();
  await runCli(['migrate'], { env: { DATABASE_URL: direct } });
  const url = await usePgBouncer(direct, [...TRANSACTION_MODE, 'default_pool_size = 1']);
  const { db, close } = connectDatabase(url, 2);
  onTestFinished(close);

  const rows = await db.transaction(async (tx) =>
    tx.query(
      tx.raw.sql`SELECT current_setting('idle_in_transaction_session_timeout') AS timeout`
        .returnsRow({ timeout: 'pg/text@1' })
        .build(),
    ),
  );
  expect(rows).toEqual([{ timeout: '5s' }]);
  expect(await queryDatabase(url, 'SHOW idle_in_transaction_session_timeout')).toEqual([
    { idle_in_transaction_session_timeout: '0' },
  ]);
});

test("reports PgBouncer's reason for rejecting a connection", async () => {
  const url = await usePgBouncer(postgres.url);
  const { code, stderr } = await runCli(['serve'], {
    env: { DATABASE_URL: `${url}?options=-cx=1` },
  });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^mapmill: Cannot use the database: unsupported startup parameter/);
});
