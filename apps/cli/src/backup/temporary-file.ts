import { rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { UsageError } from '../failure.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Calls `action` with a path in a private directory under `parent`. The directory is removed
 * afterwards, also on `SIGNALS`.
 */
export async function withTemporaryFile(
  parent: string,
  action: (path: string) => Promise<void>,
): Promise<void> {
  const directory = await mkdtemp(join(parent, '.mapmill-backup-'));
  function removeAndExit(signal: NodeJS.Signals): void {
    rmSync(directory, { recursive: true, force: true });
    process.kill(process.pid, signal);
  }
  for (const signal of SIGNALS) process.once(signal, removeAndExit);
  try {
    await action(join(directory, 'partial'));
  } finally {
    await rm(directory, { recursive: true, force: true });
    for (const signal of SIGNALS) process.off(signal, removeAndExit);
  }
}

/** Rethrows a file system error as "Cannot `action`: reason", and any other error unchanged. */
export function rethrowFileError(error: unknown, action: string): never {
  const { errno = 0, syscall, code } = error as NodeJS.ErrnoException;
  if (!syscall) throw error;
  const reason = getSystemErrorMap().get(errno)?.[1] ?? code;
  const Failure = code === 'ENOENT' || code === 'EISDIR' ? UsageError : Error;
  throw new Failure(`Cannot ${action}: ${reason}.`, { cause: error });
}
