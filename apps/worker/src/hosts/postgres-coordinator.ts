import { MAX_TIMER_MS } from '@mapmill/contracts';
import {
  MAX_CONNECTIONS_PER_HOST,
  MAX_RETRY_AFTER_MS,
  type ConnectionDemand,
  type HostCoordinator,
} from '@mapmill/http';
import {
  leaseHostConnections,
  listHostPauses,
  publishHostPause,
  reserveHostStart,
  type Database,
  type HostPause,
} from '@mapmill/store';
import pTimeout from 'p-timeout';
import type { Logger } from 'pino';

/** After this, a limiter applies only its local limits, so that a frozen database stalls no map. */
const STATEMENT_TIMEOUT_MS = 3000;

type PauseListener = (key: string, durationMs: number) => void;

/** Shares each host's Crawl-delay, Retry-After and connection limit with the other workers. */
export class PostgresHostCoordinator implements HostCoordinator {
  readonly #db: Database;
  readonly #logger: Logger;
  readonly #listeners = new Set<PauseListener>();
  #isFailing = false;

  constructor(db: Database, logger: Logger) {
    this.#db = db;
    this.#logger = logger;
  }

  reserveStart(key: string, intervalMs: number): Promise<number> {
    return this.#watchStatement(reserveHostStart(this.#db, key, intervalMs));
  }

  leaseConnections(key: string, demand: ConnectionDemand): Promise<number> {
    const request = { ...demand, maxCount: MAX_CONNECTIONS_PER_HOST };
    return this.#watchStatement(leaseHostConnections(this.#db, key, request));
  }

  publishPause(key: string, durationMs: number): Promise<void> {
    const pause = { key, durationMs: Math.min(Math.ceil(durationMs), MAX_TIMER_MS) };
    const ttlMs = Math.min(pause.durationMs, MAX_RETRY_AFTER_MS);
    return this.#watchStatement(publishHostPause(this.#db, pause, ttlMs));
  }

  subscribeToPauses(listener: PauseListener): Disposable {
    this.#listeners.add(listener);
    return { [Symbol.dispose]: () => this.#listeners.delete(listener) };
  }

  /** Call it for each notification of a pause. */
  readonly applyPause = ({ key, durationMs }: HostPause): void => {
    for (const listener of this.#listeners) listener(key, durationMs);
  };

  /** Sends the pauses that are still in effect to subscribers that may have missed them. */
  async replayPauses(): Promise<void> {
    const pauses = await this.#watchStatement(listHostPauses(this.#db)).catch(() => []);
    for (const { key, durationMs, remainingMs } of pauses) {
      // A limiter recognises a pause that stops requests by its original duration.
      this.applyPause({
        key,
        durationMs: durationMs > MAX_RETRY_AFTER_MS ? durationMs : remainingMs,
      });
    }
  }

  /** Applies the timeout, and logs the first of consecutive failures. */
  async #watchStatement<Result>(statement: Promise<Result>): Promise<Result> {
    try {
      const result = await pTimeout(statement, { milliseconds: STATEMENT_TIMEOUT_MS });
      if (this.#isFailing) this.#logger.info('host coordination recovered');
      this.#isFailing = false;
      return result;
    } catch (error) {
      if (!this.#isFailing) this.#logger.warn({ err: error }, 'host coordination failed');
      this.#isFailing = true;
      throw error;
    }
  }
}
