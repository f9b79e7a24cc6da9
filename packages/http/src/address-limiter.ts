import type { Clock } from '@mapmill/concurrency';
import { MAX_CONNECTIONS_PER_HOST } from './connection-limit.ts';

/** A permit expires, so that an unresponsive site does not block the others at its address. */
const PERMIT_TTL_MS = 2000;

/** Limits the pending requests to one IP address, which many sites may share. */
export class AddressLimiter {
  readonly #clock: Clock;
  readonly #servers = new Map<string, { activeCount: number; waiters: Set<() => void> }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Waits for a permit for `key`, an address and port. It is released when `response` settles. */
  acquire(key: string, response: Promise<unknown>): Promise<void> {
    const server = this.#servers.getOrInsert(key, { activeCount: 0, waiters: new Set() });
    const { promise, resolve } = Promise.withResolvers<void>();
    let timer: Disposable | undefined;

    const grant = () => {
      server.waiters.delete(grant);
      server.activeCount += 1;
      timer = this.#clock.setTimer(PERMIT_TTL_MS, release);
      resolve();
    };
    const release = () => {
      server.waiters.delete(grant);
      if (!timer) return resolve();
      timer[Symbol.dispose]();
      timer = undefined;
      server.activeCount -= 1;
      server.waiters.values().next().value?.();
      if (server.activeCount === 0) this.#servers.delete(key);
    };

    if (server.activeCount < MAX_CONNECTIONS_PER_HOST) grant();
    else server.waiters.add(grant);
    response.then(release, release);
    return promise;
  }
}
