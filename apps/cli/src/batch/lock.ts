import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { STATE_DIRECTORY } from './directory.ts';

const STALE_MS = 4000;
const RETRY_MS = 250;

/**
 * Locks the batch directory until the returned function is called. Retries for longer than
 * `STALE_MS`, so that the lock of a killed process expires.
 */
export async function lockDirectory(
  root: string,
  onLost: (error: Error) => void,
): Promise<() => Promise<void>> {
  const path = join(root, STATE_DIRECTORY);
  mkdirSync(path, { recursive: true });
  let isLocked = true;
  try {
    const release = await lock(path, {
      lockfilePath: join(path, 'lock'),
      stale: STALE_MS,
      update: STALE_MS / 4,
      retries: { retries: (STALE_MS * 1.5) / RETRY_MS, factor: 1, minTimeout: RETRY_MS },
      onCompromised(cause) {
        isLocked = false;
        onLost(new Error(`Lost the lock on ${root}: another batch may have taken it.`, { cause }));
      },
    });
    return async () => (isLocked ? release() : undefined);
  } catch (cause) {
    if (!(cause instanceof Error && 'code' in cause && cause.code === 'ELOCKED')) throw cause;
    throw new Error(`Another mapmill batch is working in ${root}.`, { cause });
  }
}
