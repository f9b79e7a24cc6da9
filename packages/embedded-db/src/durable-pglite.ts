import { existsSync, fsyncSync } from 'node:fs';
import { mkdir, open, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';

const SETTINGS = ['wal_sync_method=fsync', 'max_wal_size=128MB'];

const FATAL_LINE = /^[^[]*\[\d+\] (?:PANIC|FATAL): +(.*)/;

/** The part of Emscripten's untyped file system API that this module uses. */
interface EmscriptenModule {
  FS: {
    lookupPath(path: string): {
      node: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
    };
  };
}

/**
 * Opens or creates the database in `directory`, with durable commits. `onFatal` must not return,
 * because PGlite loops forever after a fatal error such as a full disk.
 */
export async function openDurablePglite(
  directory: string,
  onFatal: (message: string) => never,
): Promise<PGlite> {
  const dataDir = join(directory, 'postgres');
  // While this marker exists, `dataDir` may be partially initialised and contains no user data.
  const initMarkerPath = join(directory, 'initialising');
  const isFirstStart = existsSync(initMarkerPath) || !existsSync(dataDir);
  if (isFirstStart) {
    await writeFile(initMarkerPath, '');
    await rm(dataDir, { recursive: true, force: true });
    await mkdir(dataDir, { mode: 0o700 });
  }

  const database = await PGlite.create({
    dataDir,
    onStderr(line) {
      const [, cause] = FATAL_LINE.exec(line) ?? [];
      return cause === undefined ? false : onFatal(cause);
    },
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
      ...SETTINGS.flatMap((setting) => ['-c', setting]),
    ],
  });
  enableHostFsync(database.Module);

  if (isFirstStart) {
    const paths = await readdir(dataDir, { recursive: true });
    await flushAll([dataDir, ...paths.map((path) => join(dataDir, path))]);
    await rm(initMarkerPath);
    await flushAll([directory]);
  }
  return database;
}

// Emscripten's fsync is a no-op unless the file system defines `stream_ops.fsync`.
function enableHostFsync({ FS }: EmscriptenModule): void {
  FS.lookupPath(PGlite.paths.PGDATA).node.stream_ops.fsync = ({ nfd }) => {
    if (nfd !== undefined) fsyncSync(nfd);
    return 0;
  };
}

async function flushAll(paths: string[]): Promise<void> {
  const remaining = paths.values();
  const flushRemaining = async () => {
    for (const path of remaining) {
      const file = await open(path);
      await file.sync().finally(() => file.close());
    }
  };
  await Promise.all(Array.from({ length: 16 }, flushRemaining));
}
