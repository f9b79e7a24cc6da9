// Private instances of real Postgres and Redis, in temporary directories and on loopback ports.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import pg from 'pg';
import { createTempDirectory } from './cli.ts';
import { getUnprivilegedOptions, findFreePort, createService } from './service.ts';

const run = promisify(execFile);

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/** TEST_REDIS_SERVER=valkey-server runs the tests on Valkey. */
const REDIS_SERVER = process.env.TEST_REDIS_SERVER ?? 'redis-server';

// Debian installs the Postgres server binaries outside PATH.
function findPostgresBinary(name: string) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const newest = versions.toSorted((a, b) => Number(b) - Number(a))[0];
  return newest ? join(DEBIAN_POSTGRES, newest, 'bin', name) : name;
}

/** `stop` and `restart` take a signal: SIGINT is a fast shutdown, and SIGQUIT is a crash. */
export async function createPostgres(directory: string, settings: string[] = []) {
  const options = getUnprivilegedOptions(directory);
  const data = join(directory, 'postgres');
  const initdbArgs = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-locale'];
  await run(findPostgresBinary('initdb'), [...initdbArgs, '--no-sync', data], options);

  const port = await findFreePort();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  return {
    url,
    port,
    data,
    ...createService({
      program: findPostgresBinary('postgres'),
      args: [
        '-D',
        data,
        '-h',
        '127.0.0.1',
        '-p',
        String(port),
        '-k',
        '',
        ...settings.map((setting) => `--${setting}`),
      ],
      ready: /ready to accept connections/,
      stopSignal: 'SIGINT',
      options,
    }),
    /** Returns the URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${randomBytes(4).toString('hex')}`;
      await queryDatabase(url, `CREATE DATABASE ${name}`);
      return url.replace(/postgres$/, name);
    },
    query: (sql: string, values: unknown[] = []) => queryDatabase(url, sql, values),
  };
}

/** Runs one statement on a dedicated connection, and returns its rows. */
export async function queryDatabase(connectionString: string, sql: string, values: unknown[] = []) {
  const client = new pg.Client({ connectionString });
  // A lost connection also rejects the query.
  client.on('error', () => {});
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** Persistence is disabled, so a restart loses every job. */
export async function createRedis(directory: string, args: string[] = []) {
  const port = await findFreePort();
  const url = `redis://127.0.0.1:${port}`;
  return {
    url,
    port,
    ...createService({
      program: REDIS_SERVER,
      args: ['--bind', '127.0.0.1', '--port', String(port), '--save', '', ...args],
      ready: /Ready to accept connections/,
      stopSignal: 'SIGKILL',
      options: { cwd: directory },
    }),
    async flush() {
      const client = new Redis(url);
      await client.flushall().finally(() => client.disconnect());
    },
  };
}

/** Starts Postgres and Redis. The database is empty: run `mapmill migrate` with `env`. */
export async function startServices() {
  const directory = createTempDirectory();
  const postgres = await createPostgres(directory.path);
  const redis = await createRedis(directory.path);
  await Promise.all([postgres.start(), redis.start()]);
  return {
    env: { DATABASE_URL: postgres.url, REDIS_URL: redis.url },
    postgres,
    redis,
    async stop() {
      await Promise.all([postgres.stop('SIGQUIT'), redis.stop()]);
      directory.remove();
    },
  };
}
