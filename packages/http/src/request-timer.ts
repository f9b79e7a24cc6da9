import type { Clock } from '@mapmill/concurrency';

/** Bounds on a server's response time. They differ by the time that the event loop was busy. */
export interface Latency {
  minMs: number;
  maxMs: number;
}

const getBusyMs = () => performance.now() - performance.nodeTiming.idleTime;

/** Returns a function that measures the time since this call. */
export function startStopwatch(clock: Clock): () => Latency {
  const [startMs, startBusyMs] = [clock.now(), getBusyMs()];
  return () => {
    const maxMs = clock.now() - startMs;
    return { minMs: Math.max(0, maxMs - (getBusyMs() - startBusyMs)), maxMs };
  };
}

/**
 * A timeout that counts only the time spent waiting for the server. got's `timeout.request` also
 * counts the time for which a download is paused or the event loop is busy.
 */
export class RequestTimer {
  readonly #clock: Clock;
  readonly #onTimeout: () => void;
  #remainingMs: number;
  #measureWait: (() => Latency) | undefined;
  /** Not cancelled by `pause`, which a download calls for each chunk. */
  #timer: Disposable | undefined;

  constructor(clock: Clock, timeoutMs: number, onTimeout: () => void) {
    this.#clock = clock;
    this.#remainingMs = timeoutMs;
    this.#onTimeout = onTimeout;
  }

  resume(): void {
    this.#measureWait = startStopwatch(this.#clock);
    this.#timer ??= this.#scheduleCheck(this.#remainingMs);
  }

  pause(): void {
    this.#remainingMs -= this.#measureWait?.().minMs ?? 0;
    this.#measureWait = undefined;
  }

  stop(): void {
    this.#timer?.[Symbol.dispose]();
  }

  #scheduleCheck(delayMs: number): Disposable {
    return this.#clock.setTimer(Math.max(1, Math.ceil(delayMs)), () => {
      this.#timer = undefined;
      if (!this.#measureWait) return;
      const remainingMs = this.#remainingMs - this.#measureWait().maxMs;
      if (remainingMs > 0) this.#timer = this.#scheduleCheck(remainingMs);
      else this.#onTimeout();
    });
  }
}
