import { once } from 'node:events';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';

/**
 * A client that is idle in a transaction for this long is disconnected, because it blocks all
 * others.
 */
export const MAX_IDLE_IN_TRANSACTION_MS = 5000;

const SOCKET_NAME = '.s.PGSQL.5432';
// macOS allows 104 bytes and Linux 108. A longer path is truncated or rejected.
const MAX_SOCKET_PATH_BYTES = 100;

/** Returns the socket's address in `directory`, through a symlink if the path is too long. */
export async function resolveSocketAddress(directory: string) {
  const fits = Buffer.byteLength(join(directory, SOCKET_NAME)) <= MAX_SOCKET_PATH_BYTES;
  // Not os.tmpdir(), which may be as long as the data directory.
  const symlinkDirectory = fits ? undefined : await mkdtemp('/tmp/mapmill-');
  const host = symlinkDirectory ? join(symlinkDirectory, 'socket') : directory;
  if (symlinkDirectory) await symlink(directory, host);

  const query = new URLSearchParams({
    host,
    // Explicit, like the port, so that PGSSLMODE and PGPORT do not apply.
    sslmode: 'disable',
    // The bridge enforces this itself, so a client need not set it in each transaction.
    idle_in_transaction_session_timeout: String(MAX_IDLE_IN_TRANSACTION_MS),
  });
  return {
    socketPath: join(host, SOCKET_NAME),
    connectionString: `postgres://postgres@localhost:5432/postgres?${query.toString()}`,
    remove: async () => {
      if (symlinkDirectory) await rm(symlinkDirectory, { recursive: true, force: true });
    },
  };
}

/** Connects to the socket, or returns undefined if no process listens on it. */
export async function connectIfListening(socketPath: string): Promise<Socket | undefined> {
  const socket = connect(socketPath);
  try {
    await once(socket, 'connect');
    return socket.on('error', () => socket.destroy());
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ECONNREFUSED') return undefined;
    throw error;
  }
}
