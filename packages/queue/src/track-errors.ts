import type { OnError } from './backend.ts';

// Longer than the health check interval, so that an outage is reported continuously.
const RECOVERED_AFTER_MS = 4000;
const REPEAT_ERROR_AFTER_MS = 10_000;

/** Records the queue's errors, and throttles calls to `onError` because an outage causes many. */
export function trackErrors(onError: OnError) {
  let latest = { reason: '', at: -Infinity };
  let reportedAt = -Infinity;
  return {
    record: (error: Error): void => {
      latest = { reason: getErrorCode(error), at: performance.now() };
      if (latest.at - reportedAt < REPEAT_ERROR_AFTER_MS) return;
      reportedAt = latest.at;
      onError(error);
    },
    current: (): string | undefined =>
      performance.now() - latest.at < RECOVERED_AFTER_MS ? latest.reason : undefined,
  };
}

/** `/readyz` is unauthenticated, so this returns only a code such as ECONNREFUSED, never a host. */
function getErrorCode({ code, message }: NodeJS.ErrnoException): string {
  return code || (/^[A-Z]{3,}\b/.exec(message)?.[0] ?? 'no response');
}
