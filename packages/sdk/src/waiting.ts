import { WaitTimeoutError } from './errors.ts';
import { sleep } from './retries.ts';
import type { CallOptions } from './transport.ts';

const FIRST_INTERVAL_MS = 100;
const MAX_INTERVAL_MS = 1000;

export interface WaitOptions<State> extends CallOptions {
  /** Throws `WaitTimeoutError` after this many ms. By default there is no timeout. */
  timeoutMs?: number | undefined;
  /** Called with each state that is read, about once a second, and with the last. */
  onProgress?: ((state: State) => void) | undefined;
}

/**
 * Calls `read` until `hasEnded`. The duration of a long poll counts towards the polling interval.
 */
export async function pollUntilEnded<State>(
  subject: string,
  read: (remainingMs: number) => Promise<State>,
  hasEnded: (state: State) => boolean,
  { timeoutMs = Infinity, onProgress, signal }: WaitOptions<State>,
): Promise<State> {
  const deadline = performance.now() + timeoutMs;
  for (let polls = 0; ; polls++) {
    const requestedAt = performance.now();
    const state = await read(Math.max(0, deadline - requestedAt));
    onProgress?.(state);
    if (hasEnded(state)) return state;
    if (performance.now() >= deadline) {
      throw new WaitTimeoutError(`${subject} has not ended after ${timeoutMs / 1000} s.`);
    }
    const intervalMs = Math.min(FIRST_INTERVAL_MS * 2 ** polls, MAX_INTERVAL_MS);
    await sleep(
      Math.max(0, Math.min(requestedAt + intervalMs, deadline) - performance.now()),
      signal,
    );
  }
}
