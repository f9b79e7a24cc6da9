import { systemClock, type Clock } from '@mapmill/concurrency';
import { AddressLimiter } from './address-limiter.ts';
import type { HostCoordinator } from './host-coordinator.ts';
import { HostLimiter } from './host-limiter.ts';
import { MAX_RETRY_AFTER_MS } from './retries.ts';

/** At least the longest `Crawl-delay`, which an evicted limiter would no longer enforce. */
const IDLE_EVICTION_MS = 60_000;

interface HostLimitersOptions {
  clock?: Clock | undefined;
  /** Shares the limits with other processes. */
  coordinator?: HostCoordinator | undefined;
}

/** The limiters that all maps of one client share. */
export class HostLimiters {
  activeRequestCount = 0;
  readonly addressLimiter: AddressLimiter;
  readonly #clock: Clock;
  readonly #coordinator: HostCoordinator | undefined;
  readonly #limiters = new Map<string, HostLimiter>();
  readonly #longPauses = new Map<string, { durationMs: number; expiresAtMs: number }>();
  #lastEvictionMs: number;

  constructor({ clock = systemClock, coordinator }: HostLimitersOptions = {}) {
    this.#clock = clock;
    this.#coordinator = coordinator;
    this.#lastEvictionMs = clock.now();
    this.addressLimiter = new AddressLimiter(clock);
    coordinator?.subscribeToPauses((key, durationMs) => this.#applyPause(key, durationMs));
  }

  get hasLongPauses(): boolean {
    return this.#longPauses.size > 0;
  }

  getLimiter(key: string): HostLimiter {
    this.#evictExpired();
    return this.#limiters.getOrInsertComputed(
      key,
      () => new HostLimiter(this.#clock, key, this.#coordinator),
    );
  }

  /** Applies a `Retry-After` in this process and, through the coordinator, in the others. */
  pause(key: string, durationMs: number): void {
    this.#applyPause(key, durationMs);
    this.#coordinator?.publishPause(key, durationMs).catch(() => {});
  }

  /**
   * Returns a recent `Retry-After` above `MAX_RETRY_AFTER_MS`, so that a batch does not repeat the
   * request for each seed. It expires, so that one response cannot block a host indefinitely.
   */
  getLongPauseMs(key: string): number | undefined {
    const pause = this.#longPauses.get(key);
    return pause && pause.expiresAtMs > this.#clock.now() ? pause.durationMs : undefined;
  }

  #applyPause(key: string, durationMs: number): void {
    if (durationMs <= MAX_RETRY_AFTER_MS) return this.getLimiter(key).pause(durationMs);
    this.#evictExpired();
    this.#longPauses.set(key, { durationMs, expiresAtMs: this.#clock.now() + MAX_RETRY_AFTER_MS });
  }

  #evictExpired(): void {
    const nowMs = this.#clock.now();
    if (nowMs - this.#lastEvictionMs < IDLE_EVICTION_MS) return;
    this.#lastEvictionMs = nowMs;
    for (const [key, { idleMs }] of this.#limiters) {
      if (idleMs > IDLE_EVICTION_MS) this.#limiters.delete(key);
    }
    for (const [key, { expiresAtMs }] of this.#longPauses) {
      if (expiresAtMs <= nowMs) this.#longPauses.delete(key);
    }
  }
}
