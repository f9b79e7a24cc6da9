import { openEmbeddedDatabase } from '../../packages/embedded-db/src/index.ts';
import { createMigratedDataDirectory } from '../support/data-directory.ts';
import { startProcess } from '../support/server.ts';
import { queryDatabase } from '../support/services.ts';
import { SHORT_TIMERS } from './support.ts';

/** `mapmill serve` on an embedded database, which a test may kill, restart and query. */
export async function startEmbedded(settings = {}) {
  const directory = await createMigratedDataDirectory();
  const env = { ...SHORT_TIMERS, MAPMILL_DATA_DIR: directory.path, ...settings };
  const embedded = {
    env,
    server: await startProcess('serve', env),
    get api() {
      return embedded.server.api;
    },
    async restart(signal = 'SIGTERM', moreSettings = {}) {
      const stopped = await embedded.server.stop(signal);
      embedded.server = await startProcess('serve', { ...env, ...moreSettings });
      return stopped;
    },
    killAndRestart: () => embedded.restart('SIGKILL'),
    async query(sql, values = []) {
      const database = await openEmbeddedDatabase(directory.path);
      return queryDatabase(database.connectionString, sql, values).finally(() => database.close());
    },
    async stop() {
      await embedded.server.stop();
      directory.remove();
    },
  };
  return embedded;
}
