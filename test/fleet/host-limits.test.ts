import { connectDatabase } from '@mapmill/store';
import { onTestFinished, test } from 'vitest';
import { openEmbeddedDatabase } from '../../packages/embedded-db/src/index.ts';
import { createMigratedDataDirectory } from '../support/data-directory.ts';
import { expectHostLimitsToWork } from '../support/host-limit-cases.ts';

test('reserves start times, leases connections and stores pauses on the embedded database', async () => {
  const directory = await createMigratedDataDirectory();
  const embedded = await openEmbeddedDatabase(directory.path);
  const { db, close } = connectDatabase(embedded.connectionString, 4);
  onTestFinished(async () => {
    await close();
    await embedded.close();
    directory.remove();
  });
  await expectHostLimitsToWork(db);
});
