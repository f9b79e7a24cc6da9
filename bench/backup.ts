// Times backup and restore on both kinds of database, by default at two sizes:
// `npm run bench:backup -- [RUN_COUNT...]`.
import { deepStrictEqual } from 'node:assert';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { openEmbeddedDatabase } from '@mapmill/embedded-db';
import { CLI, createTempDirectory } from '../test/support/cli.ts';
import { startProcess } from '../test/support/server.ts';
import { createPostgres, queryDatabase } from '../test/support/services.ts';
import { DOCS } from './site/site-shape.ts';
import { startSite } from './site/start-site.ts';
import { describeMachine, formatMarkdownTable } from './timing/table.ts';
import { measureProcess, type Timing } from './timing/measure-process.ts';

const { positionals } = parseArgs({ allowPositionals: true });
const runCounts = positionals.length > 0 ? positionals.map(Number) : [2000, 20_000];
if (!runCounts.every((count) => Number.isInteger(count) && count > 0)) {
  throw new Error(`RUN_COUNT must be a positive integer; received ${positionals.join(', ')}.`);
}

// Copies of one real run. Pseudorandom bytes replace the 500 gzipped links, so that every chunk differs.
const COPY_RUNS = `
  WITH copies AS (
    INSERT INTO runs
    SELECT (json_populate_record(runs, json_build_object('id', id, 'position', position))).*
    FROM (SELECT gen_random_uuid(), nextval(pg_get_serial_sequence('runs', 'position'))
          FROM generate_series(1, $1::int - (SELECT count(*) FROM runs))) AS fresh (id, position),
      (SELECT runs FROM runs ORDER BY position LIMIT 1) AS original
    RETURNING id, workspace_id
  ), charges AS (
    INSERT INTO ledger (workspace_id, kind, amount_millis, metered, run_id)
    SELECT workspace_id, 'charge', -1000, false, id FROM copies
  )
  INSERT INTO link_chunks (run_id, epoch, first_index, count, data)
  SELECT id, 0, 0, 500, (SELECT string_agg(sha512((id::text || n)::bytea), '') FROM generate_series(1, 110) n)
  FROM copies`;

const CHECKSUM = `SELECT count(*), sum(hashtext(md5(data) || runs.id || summary::text))
  FROM runs JOIN link_chunks ON run_id = runs.id`;

const directory = createTempDirectory();
const file = join(directory.path, 'mapmill.backup');
const postgres = await createPostgres(directory.path);
const [site] = await Promise.all([startSite(DOCS), postgres.start()]);

const measureCli = (env: Record<string, string>, ...args: string[]) =>
  measureProcess([process.execPath, CLI, ...args], join(directory.path, 'output'), env);

const formatTiming = ({ seconds, peakMegabytes }: Timing) =>
  `${seconds.toFixed(1)} s, ${peakMegabytes?.toFixed(0) ?? '?'} MB`;

/** The embedded database runs in this process, as it would in a server's. */
async function measure(runs: number, sourceUrl: string): Promise<string[]> {
  await queryDatabase(sourceUrl, COPY_RUNS, [runs]);
  const source = { DATABASE_URL: sourceUrl };
  const backup = await measureCli(source, 'backup', file);

  const dataDir = join(directory.path, `embedded-${runs}`);
  const embedded = await openEmbeddedDatabase(dataDir);
  try {
    const embeddedRestore = await measureCli({ MAPMILL_DATA_DIR: dataDir }, 'restore', file);
    const embeddedBackup = await measureCli({ MAPMILL_DATA_DIR: dataDir }, 'backup', file);
    const targetUrl = await postgres.createDatabase();
    const restore = await measureCli({ DATABASE_URL: targetUrl }, 'restore', file);
    deepStrictEqual(
      await queryDatabase(targetUrl, CHECKSUM),
      await queryDatabase(sourceUrl, CHECKSUM),
    );

    const size = `${runs.toLocaleString('en')} runs, ${(statSync(file).size / 1e6).toFixed(0)} MB`;
    return [size, ...[backup, restore, embeddedBackup, embeddedRestore].map(formatTiming)];
  } finally {
    await embedded.close();
  }
}

try {
  const server = await startProcess('serve', { DATABASE_URL: postgres.url });
  await server.api.map(site.origin).finally(() => server.stop());

  const rows: string[][] = [];
  for (const runs of runCounts.toSorted((a, b) => a - b))
    rows.push(await measure(runs, postgres.url));
  const header = [
    '500 links per run',
    'Backup, Postgres',
    'Restore',
    'Backup, embedded',
    'Restore',
  ];
  console.log(`${formatMarkdownTable(header, rows)}\n\n${describeMachine()}`);
} finally {
  site.stop();
  await postgres.stop();
  directory.remove();
}
