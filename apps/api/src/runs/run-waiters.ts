/** Suspends requests until their run may have ended. A notification only triggers another read. */
export class RunWaiters {
  readonly #listenersByRun = new Map<string, Set<() => void>>();
  #isClosed = false;

  get isClosed(): boolean {
    return this.#isClosed;
  }

  notify(runId: string): void {
    for (const onNotification of this.#listenersByRun.get(runId) ?? []) onNotification();
  }

  notifyAll(): void {
    for (const runId of this.#listenersByRun.keys()) this.notify(runId);
  }

  /** Ends every wait. Subsequent waits return after one read. */
  close(): void {
    this.#isClosed = true;
    this.notifyAll();
  }

  /** Calls `read` until `isDone`, the timeout or an abort, and returns the last state. */
  async waitUntil<State>(
    runId: string,
    read: () => Promise<State>,
    isDone: (state: State) => boolean,
    waitMs: number,
    signal: AbortSignal,
  ): Promise<State> {
    let notified = Promise.withResolvers<void>();
    let hasTimedOut = waitMs <= 0;
    const onNotification = (): void => notified.resolve();
    const timer = setTimeout(
      () => {
        hasTimedOut = true;
        onNotification();
      },
      Math.max(waitMs, 0),
    );

    // Registered before the first read, or a run that ends between the two would be missed.
    const listeners = this.#listenersByRun
      .getOrInsertComputed(runId, () => new Set())
      .add(onNotification);
    signal.addEventListener('abort', onNotification);
    try {
      for (;;) {
        const isLast = hasTimedOut || this.#isClosed || signal.aborted;
        const state = await read();
        if (isLast || isDone(state)) return state;
        await notified.promise;
        notified = Promise.withResolvers();
      }
    } finally {
      clearTimeout(timer);
      listeners.delete(onNotification);
      if (listeners.size === 0) this.#listenersByRun.delete(runId);
    }
  }
}
