import { formatCount } from '@mapmill/text';
import { FetchError } from './fetch-error.ts';

const MAX_RETRIES = 3;
/** Additional retries for a request that fails while other requests to its host succeed. */
const MAX_CONTENTION_RETRIES = 3;
const INITIAL_DELAY_MS = 200;
const INITIAL_RATE_LIMIT_DELAY_MS = 600;
/** A longer `Retry-After` ends the map's requests to that host. */
export const MAX_RETRY_AFTER_MS = 60_000;

/** Whether `status` indicates a transient failure. 501 and 505 are permanent. */
export function isRetryableStatus(status: number): boolean {
  return status === 408 || status === 429 || (status >= 500 && status !== 501 && status !== 505);
}

export const isSafeMethod = (method = 'GET'): boolean => /^(?:GET|HEAD|OPTIONS)$/.test(method);

/** Converts `Retry-After`, a number of seconds or a date, to a delay. */
export function parseRetryAfterMs(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const isSeconds = /^\d+(?:\.\d+)?$/.test(header);
  const delayMs = isSeconds ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs);
}

export function createLongPauseError(url: URL, pauseMs: number): FetchError {
  const minutes = pauseMs / 60_000;
  const duration =
    minutes < 120
      ? formatCount(Math.ceil(minutes), 'minute')
      : formatCount(Math.round(minutes / 60), 'hour');
  const message = `${url.host} asked for no requests for ${duration} (Retry-After)`;
  return new FetchError('retry-after', message);
}

/** Counts the retries of one request. */
export class RetryBudget {
  readonly isRepeatable: boolean;
  readonly #maxRetries: number;
  #retryCount = 0;
  #contentionRetryCount = 0;
  #hostSuccessCount: number | undefined;

  constructor(options: { method?: string | undefined; maxRetries?: number | undefined }) {
    this.isRepeatable = isSafeMethod(options.method);
    this.#maxRetries = options.maxRetries ?? MAX_RETRIES;
  }

  get isFirstAttempt(): boolean {
    return this.#hostSuccessCount === undefined;
  }

  /** Returns the delay before the next attempt, or undefined if no retry remains. */
  consumeRetry(hostSuccessCount: number, status?: number, retryAfterMs = 0): number | undefined {
    if (!this.isRepeatable || retryAfterMs > MAX_RETRY_AFTER_MS) return undefined;
    const isContention = hostSuccessCount > (this.#hostSuccessCount ?? Infinity);
    this.#hostSuccessCount = hostSuccessCount;
    const initialMs = status === 429 ? INITIAL_RATE_LIMIT_DELAY_MS : INITIAL_DELAY_MS;
    const backoffMs = initialMs * 2 ** this.#retryCount * (1 + Math.random() / 4);

    if (isContention && this.#contentionRetryCount < MAX_CONTENTION_RETRIES) {
      this.#contentionRetryCount += 1;
    } else if (this.#retryCount++ >= this.#maxRetries) return undefined;
    return Math.max(retryAfterMs, backoffMs);
  }
}
