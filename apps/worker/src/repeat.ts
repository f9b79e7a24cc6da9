import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';

/** Runs `task` immediately, and again `intervalMs` after each run ends, until `signal` aborts. */
export async function runPeriodically(
  intervalMs: number,
  signal: AbortSignal,
  task: () => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    await task();
    await sleepUnlessAborted(intervalMs, signal);
  }
}

/** Waits, or returns early when `signal` aborts. */
export async function sleepUnlessAborted(durationMs: number, signal: AbortSignal): Promise<void> {
  await sleep(durationMs, undefined, { signal }).catch(() => {});
}

/** Waits for `promise` for at most `timeoutMs`. */
export async function waitWithTimeout(timeoutMs: number, promise: Promise<unknown>): Promise<void> {
  await pTimeout(promise, { milliseconds: Math.max(timeoutMs, 1), message: false });
}
