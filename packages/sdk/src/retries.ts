import { ApiError, ConnectionError } from './errors.ts';

const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 8000;
const MAX_RETRY_AFTER_SECONDS = 60;
const TRANSIENT_STATUSES = new Set([408, 429, 500, 502, 503, 504]);

/** Whether the server may have processed the request that failed with `error`. */
export function isPossiblyProcessed(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status >= 500;
}

/** Returns the delay before the next attempt, or undefined if `error` must not be retried. */
export function getRetryDelayMs(error: unknown, retryCount: number): number | undefined {
  if (!isTransient(error)) return undefined;
  const retryAfterSeconds = error.retryAfterSeconds ?? 0;
  if (retryAfterSeconds > MAX_RETRY_AFTER_SECONDS) return undefined;
  const backoffMs = Math.min(FIRST_DELAY_MS * 2 ** retryCount, MAX_DELAY_MS);
  return Math.max(retryAfterSeconds * 1000, backoffMs * (0.75 + Math.random() / 2));
}

function isTransient(error: unknown): error is ApiError | ConnectionError {
  if (!(error instanceof ApiError)) return error instanceof ConnectionError;
  if (error.code === 'ENGINE_UNAVAILABLE') return false;
  return error.code === 'TASK_ALREADY_EXISTS' || TRANSIENT_STATUSES.has(error.status);
}

/** Rejects with the signal's reason once it aborts. */
export async function sleep(delayMs: number, signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted();
  await new Promise<void>((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, delayMs);
    signal?.addEventListener('abort', finish);
  });
  signal?.throwIfAborted();
}
