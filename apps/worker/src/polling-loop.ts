import { runPeriodically, waitWithTimeout } from './repeat.ts';

// Every ended run triggers the loops, and most of those iterations find no work.
const MIN_INTERVAL_MS = 100;

/** Runs a task at an interval, and earlier when `trigger` is called. */
export class PollingLoop {
  readonly #intervalMs: number;
  readonly #signal: AbortSignal;
  #triggered = Promise.withResolvers<void>();

  constructor(intervalMs: number, signal: AbortSignal) {
    this.#intervalMs = intervalMs;
    this.#signal = signal;
    signal.addEventListener('abort', () => this.trigger());
  }

  /** A call during an iteration schedules another iteration. */
  trigger(): void {
    this.#triggered.resolve();
  }

  /** Resolves once the worker is stopping. */
  run(task: () => Promise<void>): Promise<void> {
    return runPeriodically(MIN_INTERVAL_MS, this.#signal, async () => {
      this.#triggered = Promise.withResolvers();
      await task();
      await waitWithTimeout(this.#intervalMs, this.#triggered.promise);
    });
  }
}
