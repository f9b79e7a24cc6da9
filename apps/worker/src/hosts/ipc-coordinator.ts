// An isolated map has no database access, so it coordinates its hosts through its worker.
import type { ChildProcess } from 'node:child_process';
import type { ConnectionDemand, HostCoordinator } from '@mapmill/http';
import type { PostgresHostCoordinator } from './postgres-coordinator.ts';

type HostCall =
  | { type: 'reserveStart'; key: string; intervalMs: number }
  | { type: 'leaseConnections'; key: string; demand: ConnectionDemand }
  | { type: 'publishPause'; key: string; durationMs: number };

/** `count` is undefined if the call failed. Both sides ignore messages of other types. */
type WorkerMessage =
  | { type: 'hostReply'; id: number; count: number | undefined }
  | { type: 'hostPause'; key: string; durationMs: number };

/** The coordinator of the child process. */
export function createIpcCoordinator(): HostCoordinator {
  const pendingCalls = new Map<number, PromiseWithResolvers<number>>();
  let callCount = 0;
  process.on('message', (message: WorkerMessage) => {
    if (message.type !== 'hostReply') return;
    const pending = pendingCalls.get(message.id);
    pendingCalls.delete(message.id);
    if (message.count === undefined) pending?.reject(new Error('Host coordination failed.'));
    else pending?.resolve(message.count);
  });
  function callWorker(call: HostCall): Promise<number> {
    const id = callCount++;
    process.send?.({ ...call, id }, () => {});
    return pendingCalls.getOrInsert(id, Promise.withResolvers()).promise;
  }

  return {
    reserveStart: (key, intervalMs) => callWorker({ type: 'reserveStart', key, intervalMs }),
    leaseConnections: (key, demand) => callWorker({ type: 'leaseConnections', key, demand }),
    async publishPause(key, durationMs) {
      await callWorker({ type: 'publishPause', key, durationMs });
    },
    subscribeToPauses(listener) {
      process.on('message', (message: WorkerMessage) => {
        if (message.type === 'hostPause') listener(message.key, message.durationMs);
      });
    },
  };
}

/** Responds to the calls of `child`, and forwards pauses to it, until it exits. */
export function serveIpcCoordinator(
  child: ChildProcess,
  coordinator: PostgresHostCoordinator,
): void {
  // A send fails only if the child has died.
  const sendMessage = (message: WorkerMessage) => void child.send(message, () => {});
  const subscription = coordinator.subscribeToPauses((key, durationMs) =>
    sendMessage({ type: 'hostPause', key, durationMs }),
  );
  child.once('disconnect', () => subscription[Symbol.dispose]());
  void coordinator.replayPauses();
  child.on('message', (call: HostCall & { id: number }) => {
    void performCall(call, coordinator)
      ?.catch(() => undefined)
      .then((count) => sendMessage({ type: 'hostReply', id: call.id, count }));
  });
}

function performCall(call: HostCall, coordinator: HostCoordinator): Promise<number> | undefined {
  switch (call.type) {
    case 'reserveStart':
      return coordinator.reserveStart(call.key, call.intervalMs);
    case 'leaseConnections':
      return coordinator.leaseConnections(call.key, call.demand);
    case 'publishPause':
      return coordinator.publishPause(call.key, call.durationMs).then(() => 0);
    default:
      return undefined;
  }
}
