import type { Clock } from '@mapmill/concurrency';
import { INITIAL_CONNECTIONS } from './connection-limit.ts';

const LEASE_RENEWAL_MS = 1000;
const LEASE_TTL_MS = 5000;
/** A reserved start time that was missed by more than this is reserved again. */
const MAX_START_LAG_MS = 250;

export interface ConnectionDemand {
  /** Identifies the limiter that holds the lease. */
  holderId: string;
  /** The number of connections that the holder could use. 0 releases the lease. */
  requestedCount: number;
  /** The number of connections that the holder is using. */
  activeCount: number;
  /** The lease expires after this time unless it is renewed. */
  ttlMs: number;
}

/**
 * Shares host limits between the `HostLimiters` of an installation. A map without a `Crawl-delay`
 * or a `Retry-After` that uses at most 6 connections causes no call.
 *
 * A `key` is an opaque string without secrets. All times are relative, so clocks need not agree.
 * Each call must be atomic and must settle. If it rejects, the caller applies only its local
 * limits and does not report the error, so the implementation should log it.
 */
export interface HostCoordinator {
  /**
   * Reserves the earliest start time that is at least `intervalMs` after the previous reservation
   * for the same `key` and `intervalMs`, and returns the delay until then. Each interval has its
   * own schedule, so that a long `Crawl-delay` does not delay requests that have a shorter one.
   */
  reserveStart(key: string, intervalMs: number): Promise<number>;
  /**
   * Creates, renews or releases a lease, and returns the number of connections granted. That is the
   * minimum of `requestedCount`, 32 divided by the number of holders, and 32 minus the other
   * holders' counts. A holder's count is the maximum of its grant and its `activeCount`.
   * A limiter may always use 6 connections, so that no map waits for another's lease.
   */
  leaseConnections(key: string, demand: ConnectionDemand): Promise<number>;
  /** Sends a `Retry-After` to every subscriber, optionally including the sender. */
  publishPause(key: string, durationMs: number): Promise<void>;
  /** Called once by each `HostLimiters`. Should also replay the pauses that are still in effect. */
  subscribeToPauses(listener: (key: string, durationMs: number) => void): void;
}

interface LocalLimiter {
  getDemand(): Pick<ConnectionDemand, 'requestedCount' | 'activeCount'>;
  /** Called when a lease or a reservation has arrived. */
  dispatch(): void;
}

/** Caches the connection lease and the start reservations of one `HostLimiter`. */
export class SharedHostState {
  /** The number of connections that the limiter may use. */
  connectionCount = INITIAL_CONNECTIONS;
  readonly #coordinator: HostCoordinator;
  readonly #key: string;
  readonly #clock: Clock;
  readonly #limiter: LocalLimiter;
  /** The reserved start time for each interval. It is Infinity while the call is pending. */
  readonly #startTimesMs = new Map<number, number>();
  #isLeasing = false;

  constructor(coordinator: HostCoordinator, key: string, clock: Clock, limiter: LocalLimiter) {
    this.#coordinator = coordinator;
    this.#key = key;
    this.#clock = clock;
    this.#limiter = limiter;
  }

  /** Returns the reserved start time, and consumes it if it is due. Reserves one if necessary. */
  claimStartTime(intervalMs: number, nowMs: number): number {
    const startMs = this.#startTimesMs.get(intervalMs) ?? -Infinity;
    if (startMs > nowMs) return startMs;
    this.#startTimesMs.delete(intervalMs);
    if (nowMs - startMs <= MAX_START_LAG_MS) return startMs;
    this.#startTimesMs.set(intervalMs, Infinity);
    void this.#reserveStart(intervalMs);
    return Infinity;
  }

  /** Acquires a lease, and renews it for as long as the demand exceeds `INITIAL_CONNECTIONS`. */
  requestLease(): void {
    if (this.#isLeasing || this.#limiter.getDemand().requestedCount <= INITIAL_CONNECTIONS) return;
    this.#isLeasing = true;
    void this.#renewLease(crypto.randomUUID());
  }

  async #reserveStart(intervalMs: number): Promise<void> {
    const delayMs = await this.#coordinator.reserveStart(this.#key, intervalMs).catch(() => 0);
    this.#startTimesMs.set(intervalMs, this.#clock.now() + delayMs);
    this.#limiter.dispatch();
  }

  async #renewLease(holderId: string): Promise<void> {
    const demand = { ...this.#limiter.getDemand(), holderId, ttlMs: LEASE_TTL_MS };
    const isRelease = demand.requestedCount <= INITIAL_CONNECTIONS;
    if (isRelease) [demand.requestedCount, this.connectionCount] = [0, INITIAL_CONNECTIONS];
    const grantedCount = await this.#coordinator
      .leaseConnections(this.#key, demand)
      .catch(() => demand.requestedCount);
    this.connectionCount = Math.max(INITIAL_CONNECTIONS, grantedCount);
    if (isRelease) this.#isLeasing = false;
    else this.#clock.setTimer(LEASE_RENEWAL_MS, () => void this.#renewLease(holderId));
    this.#limiter.dispatch();
  }
}
