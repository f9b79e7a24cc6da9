import { setTimeout as sleep } from 'node:timers/promises';
import type { DueJob } from './backend.ts';
import type { RunQueue } from './run-queue.ts';

/** Under load, calls accumulate for this long, so that one dispatch adds several jobs. */
const LINGER_MS = 15;

export interface DispatcherOptions {
  queue: Pick<RunQueue, 'add'>;
  /** The workspace's pending runs that may start now. */
  findDue: (workspaceId: string) => Promise<readonly DueJob[]>;
  onError: (error: unknown) => void;
}

export interface Dispatcher {
  /** Queues the workspace's due runs, in the background. Call it after the commit that made one due. */
  dispatch: (workspaceId: string) => void;
  /** Waits for active dispatches, and ignores subsequent calls. */
  close: () => Promise<void>;
}

/** Calls that arrive while a workspace is being dispatched are coalesced into one more dispatch. */
export function createDispatcher({ queue, findDue, onError }: DispatcherOptions): Dispatcher {
  const requested = new Set<string>();
  const inFlight = new Map<string, Promise<void>>();
  let isClosed = false;

  async function dispatchOnce(workspaceId: string): Promise<void> {
    await queue.add(await findDue(workspaceId));
  }

  async function dispatchWhileRequested(workspaceId: string): Promise<void> {
    while (requested.delete(workspaceId)) {
      await dispatchOnce(workspaceId).catch(onError);
      if (requested.has(workspaceId)) await sleep(LINGER_MS);
    }
    inFlight.delete(workspaceId);
  }

  return {
    dispatch(workspaceId) {
      if (isClosed) return;
      requested.add(workspaceId);
      if (!inFlight.has(workspaceId))
        inFlight.set(workspaceId, dispatchWhileRequested(workspaceId));
    },
    async close() {
      isClosed = true;
      await Promise.all(inFlight.values());
    },
  };
}
