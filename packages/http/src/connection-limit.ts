export const MAX_CONNECTIONS_PER_HOST = 32;
export const INITIAL_CONNECTIONS = 6;
/** The maximum until the host has responded under load. */
const UNTESTED_CONNECTIONS = 8;
/** HTTP 500 responses with fewer successes between them indicate overload. */
const MIN_SUCCESSES_BETWEEN_ERRORS = 4;

/** A host's connection limit. It grows quickly until the first rejection, then follows AIMD. */
export class ConnectionLimit {
  /** Incremented by each decrease, so that requests already in flight cause no second one. */
  epoch = 0;
  #limit = INITIAL_CONNECTIONS;
  #successesSinceError = Infinity;

  get value(): number {
    return Math.floor(this.#limit);
  }

  recordSuccess(epoch: number, isUnderLoad: boolean): void {
    this.#successesSinceError += 1;
    if (epoch !== this.epoch || (!isUnderLoad && this.#limit >= UNTESTED_CONNECTIONS)) return;
    const initialStep = isUnderLoad ? 3 : 1;
    const step = epoch > 0 ? 1 / (this.#limit + 4) : initialStep;
    this.#limit = Math.min(MAX_CONNECTIONS_PER_HOST, this.#limit + step);
  }

  /** Halves the limit in effect, which `capacity` may have lowered. */
  recordRejection(epoch: number, capacity: number): void {
    if (epoch !== this.epoch) return;
    this.#limit = Math.max(1, Math.min(this.#limit, capacity) / 2);
    this.epoch += 1;
  }

  /** Records HTTP 500. An isolated one indicates a broken page, not overload. */
  recordServerError(epoch: number, capacity: number): void {
    const isOverloaded = this.#successesSinceError < MIN_SUCCESSES_BETWEEN_ERRORS;
    if (isOverloaded) this.recordRejection(epoch, capacity);
    this.#successesSinceError = 0;
  }
}
