import { setImmediate } from 'node:timers/promises';

/** A `Clock` whose time moves only in `advance`. */
export class FakeClock {
  #nowMs = 0;
  /** Sorted by `dueMs`, then by creation. */
  readonly #timers: { delayMs: number; dueMs: number; callback: () => void }[] = [];

  now(): number {
    return this.#nowMs;
  }

  setTimer(delayMs: number, callback: () => void): Disposable {
    const timer = { delayMs, dueMs: this.#nowMs + Math.max(0, delayMs), callback };
    const timers = this.#timers;
    timers.splice(timers.findLastIndex(({ dueMs }) => dueMs <= timer.dueMs) + 1, 0, timer);
    return {
      [Symbol.dispose]() {
        if (timers.includes(timer)) timers.splice(timers.indexOf(timer), 1);
      },
    };
  }

  /** The number of pending timers that were set with `delayMs`. */
  countTimers(delayMs: number): number {
    return this.#timers.filter((timer) => timer.delayMs === delayMs).length;
  }

  /** Runs the timers that are due within `durationMs`, and settles promises after each one. */
  async advance(durationMs: number): Promise<void> {
    const endMs = this.#nowMs + durationMs;
    for (;;) {
      await setImmediate();
      const [timer] = this.#timers;
      if (!timer || timer.dueMs > endMs) break;
      this.#timers.shift();
      this.#nowMs = timer.dueMs;
      timer.callback();
    }
    this.#nowMs = endMs;
  }
}
