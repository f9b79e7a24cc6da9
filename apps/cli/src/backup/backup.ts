import { createReadStream, createWriteStream } from 'node:fs';
import { realpath, rename, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createBackup, isDatabaseOutage } from '@mapmill/store';
import { withDatabaseUrls } from '../admin/database.ts';
import { UsageError } from '../failure.ts';
import { throwDatabaseError } from '../server/database.ts';
import { sanitizeText } from '../terminal.ts';
import { rethrowFileError, withTemporaryFile } from './temporary-file.ts';

/**
 * Writes to a temporary file first, so that a failure preserves the previous backup and a slow pipe
 * does not keep a transaction open.
 */
export async function runBackup(file: string): Promise<void> {
  if (file === '-' && process.stdout.isTTY) {
    throw new UsageError('Name a file, as in `mapmill backup mapmill.backup`.');
  }
  const name = file === '-' ? 'standard output' : file;
  await writeBackup(file).catch((error: unknown) => rethrowFileError(error, `write ${name}`));
  process.stderr.write(`Backed up to ${sanitizeText(name)}.\n`);
}

async function writeBackup(file: string): Promise<void> {
  if (file === '-') return sendBackup(() => process.stdout);

  const existing = await stat(file).catch(() => undefined);
  if (existing?.isDirectory()) throw new UsageError(`${file} is a directory. Name a file in it.`);
  // `rename` would replace a pipe or device instead of writing to it.
  if (existing && !existing.isFile()) return sendBackup(() => createWriteStream(file));

  const target = existing ? await realpath(file) : file;
  await withTemporaryFile(dirname(target), async (path) => {
    await dumpDatabase(path);
    await rename(path, target);
  });
}

function sendBackup(open: () => NodeJS.WritableStream): Promise<void> {
  return withTemporaryFile(tmpdir(), async (path) => {
    await dumpDatabase(path);
    await pipeline(createReadStream(path), open());
  });
}

function dumpDatabase(path: string): Promise<void> {
  return withDatabaseUrls({ create: false }, ({ directUrl }) =>
    createBackup(directUrl, path).catch((error: NodeJS.ErrnoException) => {
      const isFileError = error.syscall !== undefined && !isDatabaseOutage(error);
      return isFileError ? Promise.reject(error) : throwDatabaseError(error);
    }),
  );
}
