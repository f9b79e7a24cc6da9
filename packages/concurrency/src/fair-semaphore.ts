import PQueue from 'p-queue';

/** The workspace that requests a permit, and the signal that cancels the request. */
export interface Requester {
  workspaceId: string;
  signal: AbortSignal;
}

type Release = () => void;

/**
 * A semaphore with a limit for each workspace and an overall limit. A task acquires its workspace's
 * permit first, so one workspace's backlog delays another by at most `perWorkspace` tasks.
 */
export class FairSemaphore {
  readonly #perWorkspace: number;
  readonly #overall: PQueue;
  readonly #byWorkspace = new Map<string, PQueue>();

  constructor({ perWorkspace, overall = Infinity }: { perWorkspace: number; overall?: number }) {
    this.#perWorkspace = perWorkspace;
    this.#overall = new PQueue({ concurrency: overall });
  }

  /** Rejects if the signal aborts first. Within a workspace, a higher `priority` goes first. */
  async acquire({ workspaceId, signal }: Requester, priority = 0): Promise<Release> {
    const releaseWorkspace = await acquirePermit(this.#getQueue(workspaceId), signal, priority);
    try {
      const releaseOverall = await acquirePermit(this.#overall, signal, 0);
      return () => {
        releaseOverall();
        releaseWorkspace();
      };
    } catch (error) {
      releaseWorkspace();
      throw error;
    }
  }

  async run<Result>(requester: Requester, task: () => Promise<Result>): Promise<Result> {
    const release = await this.acquire(requester);
    try {
      return await task();
    } finally {
      release();
    }
  }

  #getQueue(workspaceId: string): PQueue {
    let queue = this.#byWorkspace.get(workspaceId);
    if (!queue) {
      queue = new PQueue({ concurrency: this.#perWorkspace });
      queue.addEventListener('idle', () => this.#byWorkspace.delete(workspaceId));
      this.#byWorkspace.set(workspaceId, queue);
    }
    return queue;
  }
}

// Only the wait is abortable. Given `signal` itself, the queue would release a running task's
// permit.
function acquirePermit(queue: PQueue, signal: AbortSignal, priority: number): Promise<Release> {
  const waiting = new AbortController();
  const stopWaiting = (): void => waiting.abort(signal.reason);
  if (signal.aborted) stopWaiting();
  signal.addEventListener('abort', stopWaiting);

  return new Promise((resolve, reject) => {
    const grantPermit = (): Promise<void> => {
      signal.removeEventListener('abort', stopWaiting);
      return new Promise((release) => resolve(release));
    };
    queue.add(grantPermit, { signal: waiting.signal, priority }).catch(reject);
  });
}
