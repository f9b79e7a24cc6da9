// The entry point of the PGlite thread. It posts 'locked' when it listens on the socket and 'ready'
// when the database is open. The parent replies with 'open' and, at shutdown, 'close'.
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { Bridge } from './bridge.ts';
import { startMaintenance } from './maintenance.ts';

export interface ThreadOptions {
  directory: string;
  socketPath: string;
  /** The maximum wait for clients to disconnect before closing. */
  lingerMs: number;
}

export type ThreadReport = 'locked' | 'ready' | { fatal: string };

async function runDatabase(parent: MessagePort, options: ThreadOptions): Promise<void> {
  const sockets = new Set<Socket>();
  let handleConnection: ((socket: Socket) => void) | undefined;
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    handleConnection?.(socket);
  });
  await rm(options.socketPath, { force: true });
  await once(server.listen(options.socketPath), 'listening');
  parent.postMessage('locked');
  await once(parent, 'message');

  // Imported late, because other processes that open the directory wait until the socket listens.
  const { openDurablePglite } = await import('./durable-pglite.ts');
  const database = await openDurablePglite(options.directory, (fatal) => {
    parent.postMessage({ fatal } satisfies ThreadReport);
    process.exit(1);
  });
  const bridge = new Bridge(database);
  const stopMaintenance = startMaintenance(bridge);
  handleConnection = (socket) => bridge.serve(socket);
  sockets.forEach(handleConnection);
  parent.postMessage('ready');
  await once(parent, 'message');

  const deadline = Date.now() + options.lingerMs;
  while (sockets.size > 0 && Date.now() < deadline) await sleep(10);
  stopMaintenance();
  handleConnection = (socket) => socket.destroy();
  sockets.forEach(handleConnection);
  while (sockets.size > 0) await sleep(1);
  await bridge.run('CHECKPOINT');
  await database.close();
  // Last, because the socket is the lock.
  server.close(() => process.exit());
}

if (parentPort) await runDatabase(parentPort, workerData as ThreadOptions);
