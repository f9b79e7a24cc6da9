import type { Clock } from '@mapmill/concurrency';

/** Resolves like `promise`, or to undefined after `timeoutMs`, which may be `Infinity`. */
export async function waitUpTo<Value>(
  clock: Clock,
  timeoutMs: number,
  promise: Promise<Value>,
): Promise<Value | undefined> {
  if (timeoutMs === Infinity) return promise;
  const timeout = Promise.withResolvers<undefined>();
  using _timer = clock.setTimer(timeoutMs, () => timeout.resolve(undefined));
  return await Promise.race([promise, timeout.promise]);
}
