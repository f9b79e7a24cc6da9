import type { Clock } from '@mapmill/concurrency';
import { CapacityEstimator } from './capacity-estimator.ts';
import { ConnectionLimit, INITIAL_CONNECTIONS } from './connection-limit.ts';
import { SharedHostState, type HostCoordinator } from './host-coordinator.ts';
import type { Latency } from './request-timer.ts';
import { socketBudget } from './socket-budget.ts';

/** A host with at least this many active requests is under load. */
const LOADED_REQUEST_COUNT = 4;
/** How often prefetches check whether other hosts have released sockets. */
const SOCKET_POLL_MS = 50;

export interface PermitRequest {
  /** The requesting map. Maps are served round-robin. */
  owner: object;
  /** Within a map, lower values start first. */
  sequence: number;
  /** The request is a low-priority prefetch until this promise resolves. */
  prefetchUntil?: Promise<void> | undefined;
  /** The minimum time since any map's previous request to the host. */
  crawlDelayMs?: number;
  /** The minimum time since the owner's previous request to the host. */
  ownerIntervalMs?: number;
  /** Replaces `owner` for `ownerIntervalMs`, so that several owners can share the interval. */
  rateOwner?: object | undefined;
}

/** Allows one request. */
export interface Permit {
  /** `latency` is given for HTTP 200 only, because redirects and 404s do not reflect load. */
  recordSuccess(latency: Latency | undefined): void;
  recordRejection(): void;
  recordServerError(): void;
  /** Marks the download as paused by its reader, or as resumed. */
  setPaused(isPaused: boolean): void;
  release(): void;
}

interface Waiter extends PermitRequest {
  resolve: (permit: Permit | undefined) => void;
}

/** Limits the concurrency and the rate of all maps' requests to one host. */
export class HostLimiter {
  /** The number of responses with a non-retryable status. */
  successCount = 0;
  readonly #clock: Clock;
  readonly #shared: SharedHostState | undefined;
  readonly #limit = new ConnectionLimit();
  readonly #capacity = new CapacityEstimator();
  /** Each owner's waiters, sorted by `sequence`. An owner moves to the end when it is served. */
  readonly #queues = new Map<object, { urgent: Waiter[]; prefetches: Waiter[] }>();
  readonly #active = new Set<Permit>();
  readonly #paused = new Set<Permit>();
  readonly #ownerStartTimesMs = new WeakMap<object, number>();
  #lastStartMs = -Infinity;
  #lastUseMs: number;
  #pausedUntilMs = -Infinity;
  #timer: Disposable | undefined;

  constructor(clock: Clock, key = '', coordinator?: HostCoordinator) {
    this.#clock = clock;
    this.#lastUseMs = clock.now();
    const local = { getDemand: () => this.#getDemand(), dispatch: () => this.#dispatch() };
    this.#shared = coordinator && new SharedHostState(coordinator, key, clock, local);
  }

  get idleMs(): number {
    if (this.#active.size > 0 || this.#queues.size > 0) return 0;
    return this.#clock.now() - Math.max(this.#lastUseMs, this.#pausedUntilMs);
  }

  /** Waits for a permit. Resolves to undefined if `cancelRequests` is called first. */
  acquire(request: PermitRequest): Promise<Permit | undefined> {
    const { promise, resolve } = Promise.withResolvers<Permit | undefined>();
    const waiter = { ...request, resolve };
    const queue = this.#queues.getOrInsert(request.owner, { urgent: [], prefetches: [] });
    this.#enqueue(request.prefetchUntil ? queue.prefetches : queue.urgent, waiter);
    void request.prefetchUntil?.then(() => {
      const index = queue.prefetches.indexOf(waiter);
      if (index < 0) return;
      queue.prefetches.splice(index, 1);
      this.#enqueue(queue.urgent, waiter);
    });
    return promise;
  }

  cancelRequests(owner: object): void {
    const queue = this.#queues.get(owner);
    if (!queue) return;
    for (const waiter of [...queue.urgent, ...queue.prefetches]) waiter.resolve(undefined);
    this.#queues.delete(owner);
    this.#dispatch();
  }

  /** Starts no request for `durationMs`. */
  pause(durationMs: number): void {
    this.#pausedUntilMs = Math.max(this.#pausedUntilMs, this.#clock.now() + durationMs);
  }

  #enqueue(list: Waiter[], waiter: Waiter): void {
    const index = list.findLastIndex((other) => other.sequence <= waiter.sequence) + 1;
    list.splice(index, 0, waiter);
    if (index === 0) this.#dispatch();
  }

  #getDemand() {
    const activeCount = this.#active.size;
    const isSaturated = this.#queues.size > 0 && activeCount >= INITIAL_CONNECTIONS;
    // Requests the estimated capacity, so that `#limit` can grow between renewals.
    const canGrow = isSaturated && this.#limit.value > INITIAL_CONNECTIONS;
    return { activeCount, requestedCount: canGrow ? this.#capacity.value : activeCount };
  }

  /** Grants a permit to each waiter that may start now, and schedules the next call. */
  #dispatch(): void {
    this.#timer?.[Symbol.dispose]();
    this.#timer = undefined;
    const sharedLimit = this.#shared?.connectionCount ?? Infinity;
    const limit = Math.min(this.#limit.value, this.#capacity.value, sharedLimit);
    const nowMs = this.#clock.now();
    let nextDispatchMs = Infinity;
    for (const [owner, queue] of this.#queues) {
      const hasCapacity = this.#active.size < limit;
      // Paused downloads wait for an urgent request, so blocking it would be a deadlock.
      if (!hasCapacity && this.#paused.size < this.#active.size) break;
      const canPrefetch = queue.urgent.length === 0 && hasCapacity && !socketBudget.isScarce;
      const list = canPrefetch ? queue.prefetches : queue.urgent;
      const [waiter] = list;
      const pollMs = hasCapacity ? nowMs + SOCKET_POLL_MS : Infinity;
      const startMs = waiter ? this.#claimStartTime(waiter, nowMs) : pollMs;
      if (startMs > nowMs) {
        nextDispatchMs = Math.min(nextDispatchMs, startMs);
        continue;
      }
      // The iterator visits a key again after it is reinserted.
      this.#queues.delete(owner);
      if (queue.urgent.length + queue.prefetches.length > 1) this.#queues.set(owner, queue);
      this.#lastStartMs = nowMs;
      this.#ownerStartTimesMs.set(waiter?.rateOwner ?? owner, nowMs);
      list.shift()?.resolve(this.#createPermit());
    }
    this.#shared?.requestLease();
    if (nextDispatchMs === Infinity) return;
    this.#timer = this.#clock.setTimer(Math.ceil(nextDispatchMs - nowMs), () => this.#dispatch());
  }

  #claimStartTime(waiter: Waiter, nowMs: number): number {
    const { owner, rateOwner = owner, crawlDelayMs = 0, ownerIntervalMs = 0 } = waiter;
    const startMs = Math.max(
      this.#pausedUntilMs,
      this.#lastStartMs + crawlDelayMs,
      (this.#ownerStartTimesMs.get(rateOwner) ?? -Infinity) + ownerIntervalMs,
    );
    if (startMs > nowMs || crawlDelayMs === 0 || !this.#shared) return startMs;
    return this.#shared.claimStartTime(crawlDelayMs, nowMs);
  }

  #createPermit(): Permit {
    const { epoch } = this.#limit;
    const recordLatency = this.#capacity.startRequest(this.#active.size - this.#paused.size + 1);
    const permit: Permit = {
      recordSuccess: (latency) => {
        this.successCount += 1;
        const isUnderLoad = this.#queues.size > 0 || this.#active.size >= LOADED_REQUEST_COUNT;
        recordLatency(latency);
        this.#limit.recordSuccess(epoch, isUnderLoad && latency !== undefined);
        this.#dispatch();
      },
      recordRejection: () => this.#limit.recordRejection(epoch, this.#capacity.value),
      recordServerError: () => this.#limit.recordServerError(epoch, this.#capacity.value),
      setPaused: (isPaused) => {
        if (isPaused && this.#active.has(permit)) this.#paused.add(permit);
        else this.#paused.delete(permit);
        this.#dispatch();
      },
      release: () => {
        // A short response ends before `recordSuccess` is called for it.
        setImmediate(recordLatency);
        if (this.#active.delete(permit)) socketBudget.activeRequestCount -= 1;
        this.#paused.delete(permit);
        this.#lastUseMs = this.#clock.now();
        this.#dispatch();
      },
    };
    this.#active.add(permit);
    socketBudget.activeRequestCount += 1;
    return permit;
  }
}
