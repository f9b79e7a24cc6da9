import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, mkdir } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { resolveBundledFile } from '@mapmill/contracts/settings';
import { lock } from 'proper-lockfile';
import type { ThreadOptions, ThreadReport } from './database-thread.ts';
import { connectIfListening, resolveSocketAddress } from './socket.ts';
import { SSL_REQUEST } from './wire.ts';

const SOCKET_DIRECTORY = 'socket';
// Long enough for an admin command, or a server that is shutting down, to release the directory.
const EXCLUSIVE_WAIT_MS = 3000;
// How long a command that started the database keeps it running for attached processes.
const LINGER_MS = 10_000;

export interface EmbeddedDatabase {
  /** A `postgres://` URL for the database's Unix socket. */
  connectionString: string;
  /** Stops the database if this process runs it. Close your own connections first. */
  close(): Promise<void>;
}

export function hasEmbeddedDatabase(dataDir: string): boolean {
  return existsSync(join(dataDir, 'postgres'));
}

/**
 * Attaches to the embedded Postgres that runs on `dataDir`, or starts it in a thread of this process.
 * With `exclusive`, a directory that another process is using is an error.
 */
export async function openEmbeddedDatabase(
  dataDir: string,
  { exclusive = false } = {},
): Promise<EmbeddedDatabase> {
  const directory = resolve(dataDir);
  const socketDirectory = join(directory, SOCKET_DIRECTORY);
  await createPrivateDirectory(socketDirectory).catch((error: Error) => {
    throw new Error(`Cannot use the data directory ${directory}: ${error.message}`, {
      cause: error,
    });
  });
  const address = await resolveSocketAddress(socketDirectory);
  const options: ThreadOptions = {
    directory,
    socketPath: address.socketPath,
    lingerMs: exclusive ? 0 : LINGER_MS,
  };

  try {
    const detach = await (exclusive ? startExclusively(options) : attachOrStart(options));
    return {
      connectionString: address.connectionString,
      close: () => detach().finally(address.remove),
    };
  } catch (error) {
    await address.remove();
    throw error;
  }
}

// The socket has no authentication, and a directory restored from an archive may have another mode.
async function createPrivateDirectory(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
  await chmod(path, 0o700);
}

type Detach = () => Promise<void>;

async function startExclusively(options: ThreadOptions): Promise<Detach> {
  const deadline = Date.now() + EXCLUSIVE_WAIT_MS;
  do {
    const found = await findOrStart(options);
    if (found instanceof Worker) return runThread(found, options);
    found.destroy();
    await sleep(100);
  } while (Date.now() < deadline);

  throw new Error(
    `Another mapmill process is using the data directory ${options.directory}. ` +
      'Stop it, or set MAPMILL_DATA_DIR to another directory.',
  );
}

async function attachOrStart(options: ThreadOptions): Promise<Detach> {
  for (;;) {
    const found = await findOrStart(options);
    if (found instanceof Worker) return runThread(found, options);
    // The connection stays open, so that the owner waits for this process before it stops.
    if (await probeServer(found)) return async () => void found.unref().destroy();
    await sleep(100);
  }
}

/**
 * Resolves to false if the owner is shutting down. An owner that is starting responds when ready.
 */
function probeServer(socket: Socket): Promise<boolean> {
  return new Promise((settle) => {
    socket.once('close', () => settle(false));
    socket.once('data', () => {
      socket.unref();
      settle(true);
    });
    socket.write(SSL_REQUEST);
  });
}

/**
 * The listening socket is the directory's lock: the kernel closes it when its process exits, but
 * not while the process is suspended. The lock file only prevents two processes from both replacing
 * a stale socket.
 */
async function findOrStart(options: ThreadOptions): Promise<Socket | Worker> {
  const release = await lock(join(options.directory, SOCKET_DIRECTORY), {
    retries: { retries: 600, factor: 1, minTimeout: 50 },
    stale: 5000,
  });
  try {
    const running = await connectIfListening(options.socketPath);
    if (running) return running;

    const paths = { source: 'database-thread.ts', bundle: 'database-thread.js' };
    const entry = resolveBundledFile(import.meta.url, paths);
    const thread = new Worker(entry, { workerData: options, execArgv: [] });
    await once(thread, 'message');
    return thread;
  } finally {
    await release();
  }
}

/** Once the database is up, an error in its thread goes unhandled and so ends this process. */
async function runThread(thread: Worker, { directory }: ThreadOptions): Promise<Detach> {
  thread.on('message', (report: ThreadReport) => {
    if (typeof report === 'string') return;
    thread.emit('error', new Error(`The database in ${directory} has stopped: ${report.fatal}`));
  });
  thread.postMessage('open');
  await once(thread, 'message');
  return async () => {
    thread.postMessage('close');
    await once(thread, 'exit');
  };
}
