import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import {
  BadBackupError,
  DatabaseNotEmptyError,
  restoreDatabase,
  verifyBackup,
} from '@mapmill/store';
import { withDatabaseUrls } from '../admin/database.ts';
import { UsageError } from '../failure.ts';
import { throwDatabaseError } from '../server/database.ts';
import { sanitizeText } from '../terminal.ts';
import { rethrowFileError, withTemporaryFile } from './temporary-file.ts';

export async function restore(file: string): Promise<void> {
  if (file === '-' && process.stdin.isTTY) {
    throw new UsageError('Name a file, as in `mapmill restore mapmill.backup`.');
  }
  const name = file === '-' ? 'standard input' : file;
  try {
    await withSeekableFile(file, restoreFromFile);
  } catch (error) {
    if (!(error instanceof BadBackupError)) rethrowFileError(error, `read ${name}`);
    throw new UsageError(`Nothing was restored: ${name} ${error.message}.`);
  }
}

/** A backup is read twice, so one that comes through a pipe is saved first. */
async function withSeekableFile(
  file: string,
  action: (path: string) => Promise<void>,
): Promise<void> {
  if (file !== '-' && (await stat(file)).isFile()) return action(file);
  await withTemporaryFile(tmpdir(), async (path) => {
    await pipeline(file === '-' ? process.stdin : createReadStream(file), createWriteStream(path));
    await action(path);
  });
}

async function restoreFromFile(path: string): Promise<void> {
  // Verify the backup before creating or modifying any database.
  const backup = await verifyBackup(path);
  await withDatabaseUrls({ create: true }, async ({ directUrl, settings }) => {
    const location = settings.databaseUrl ? 'at DATABASE_URL' : `in ${resolve(settings.dataDir)}`;
    await restoreDatabase(directUrl, backup).catch((error: unknown) => {
      if (error instanceof BadBackupError) throw error;
      if (!(error instanceof DatabaseNotEmptyError)) throwDatabaseError(error);
      throw new Error(
        `Nothing was restored: the database ${location} is not empty. ` +
          'Restore into a new database or data directory, before a server has started on it.',
      );
    });
    const summary = `Restored the backup of ${backup.createdAt} into the database ${location}.`;
    process.stdout.write(`${sanitizeText(summary)}\n`);
  });
}
