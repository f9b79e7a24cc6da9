import { isDatabaseOutage } from '@mapmill/store';
import { sleepUnlessAborted } from '../repeat.ts';

const RETRY_DELAY_MS = 250;

/** Retries `write` until Postgres responds or `signal` aborts. Every worker write is idempotent. */
export async function retryOnDatabaseOutage<Result>(
  write: () => Promise<Result>,
  signal: AbortSignal,
  onOutage = () => {},
): Promise<Result> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!isDatabaseOutage(error) || signal.aborted) throw error;
      onOutage();
      await sleepUnlessAborted(RETRY_DELAY_MS, signal);
    }
  }
}
