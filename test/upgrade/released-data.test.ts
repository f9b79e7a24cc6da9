import { openEmbeddedDatabase } from '@mapmill/embedded-db';
import { onTestFinished, test } from 'vitest';
import { createTempDirectory } from '../support/cli.ts';
import { expectDumpToMigrate, loadDump, versions } from './dumps.ts';

test.each(versions)('data written by %s is migrated and read back completely', async (version) => {
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  const database = await openEmbeddedDatabase(directory.path);
  await loadDump(version, database.connectionString);
  await database.close();
  await expectDumpToMigrate(version, { MAPMILL_DATA_DIR: directory.path });
});
