interface TimerOptions {
  /** Whether the timer keeps the process running. Default true. */
  keepsAlive?: boolean;
}

/** The source of time for deadlines, retries and rate limits. Tests inject their own. */
export interface Clock {
  /** Monotonic time in milliseconds. */
  now(): number;
  /** Calls `callback` after `delayMs`, unless the returned timer is disposed first. */
  setTimer(delayMs: number, callback: () => void, options?: TimerOptions): Disposable;
}

/** The longest delay that `setTimeout` accepts. */
const MAX_DELAY_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.now(),
  setTimer(delayMs, callback, { keepsAlive = true } = {}) {
    const timer = setTimeout(callback, Math.min(delayMs, MAX_DELAY_MS));
    return keepsAlive ? timer : timer.unref();
  },
};

/** Resolves after `delayMs` on `clock`. Rejects with `signal.reason` if `signal` aborts first. */
export async function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const abort = (): void => reject(signal?.reason);
  using _timer = clock.setTimer(delayMs, resolve);
  signal?.addEventListener('abort', abort);
  await promise.finally(() => signal?.removeEventListener('abort', abort));
}
