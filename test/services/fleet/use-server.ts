// Helpers for tests that run `mapmill serve` with their own infrastructure.
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { startListedSite } from '../../api/support.ts';
import { findLogRecords } from '../../fleet/support.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { startProcess } from '../../support/server.ts';
import { createPostgres } from '../../support/services.ts';

/** One Postgres for the file. `prepare` may write files into its directory, and return settings. */
export function usePostgres(prepare = async () => []) {
  const directory = createTempDirectory();
  const postgres = {};
  beforeAll(async () => {
    Object.assign(postgres, await createPostgres(directory.path, await prepare(directory.path)));
    await postgres.start();
  });
  afterAll(async () => {
    await postgres.stop('SIGQUIT');
    directory.remove();
  });
  return postgres;
}

export async function useProcess(command, env) {
  const started = await startProcess(command, env);
  onTestFinished(() => started.stop());
  return started;
}

/** Maps through the queue alone, since the sweep is too slow to help, and waits through LISTEN. */
export async function expectServeToMap(env, runs = 1) {
  const site = await startListedSite(3);
  onTestFinished(site.close);
  const server = await useProcess('serve', { MAPMILL_SWEEP_MS: '60000', ...env });

  const ended = await Promise.all(Array.from({ length: runs }, () => server.api.map(site.origin)));
  expect(ended.map((run) => run.result_data?.total)).toEqual(Array(runs).fill(3));
  expect(
    findLogRecords(server, 'queue error').filter(
      ({ err }) => !/operation timed out/.test(err.message),
    ),
  ).toEqual([]);
  return server;
}
