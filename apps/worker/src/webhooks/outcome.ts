import { MapmillError } from '@mapmill/contracts';
import type { DeliveryOutcome } from '@mapmill/store';
import type { WorkerSettings } from '../settings.ts';

const MAX_BACKOFF_MS = 6 * 3_600_000;
/** A pending webhook exempts its run from retention, so a receiver cannot defer it indefinitely. */
const MAX_RETRY_AFTER_MS = 24 * 3_600_000;
const GONE = 410;

type RetryPolicy = Pick<WorkerSettings, 'webhookAttempts' | 'webhookRetryMs'>;

export interface ReceiverResponse {
  statusCode: number;
  retryAfterMs?: number | undefined;
}

/** Returns a webhook's next state after attempt number `attempts` ended with `result`. */
export function getDeliveryOutcome(
  result: ReceiverResponse | Error,
  attempts: number,
  policy: RetryPolicy,
): DeliveryOutcome {
  const response = result instanceof Error ? undefined : result;
  const statusCode = response?.statusCode;
  if (statusCode && statusCode >= 200 && statusCode < 300) {
    return { status: 'delivered', statusCode };
  }

  const error =
    result instanceof Error ? describeError(result) : `The receiver responded with ${statusCode}.`;
  const isBlocked = result instanceof MapmillError && result.code === 'ADDRESS_BLOCKED';
  if (isBlocked || statusCode === GONE || attempts >= policy.webhookAttempts) {
    return { status: 'failed', statusCode, error };
  }
  const backoffMs = Math.min(policy.webhookRetryMs * 3 ** (attempts - 1), MAX_BACKOFF_MS);
  const delayMs = Math.max(backoffMs, Math.min(response?.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS));
  // Jitter spreads the retries, so that a recovered receiver does not get all of them together.
  const retryInMs = Math.round(delayMs * (1 + Math.random() / 10));
  return { status: 'pending', statusCode, error, retryInMs };
}

// A host with several addresses fails with an AggregateError, which has a code and no message.
function describeError(error: NodeJS.ErrnoException): string {
  return error.message || `The receiver could not be reached (${error.code}).`;
}
