import type { Outcome } from './journal.ts';

const BAR_WIDTH = 20;
const MIN_SITES_FOR_ESTIMATE = 10;

/** Counts the finished sites of a batch and renders them as one line. */
export class ProgressBar {
  readonly #total: number;
  readonly #doneAtStart: number;
  readonly #startedAtMs = performance.now();
  #done = 0;
  #failed = 0;
  #urls = 0;

  constructor(total: number, finished: Outcome[]) {
    this.#total = total;
    this.#doneAtStart = finished.length;
    for (const outcome of finished) this.add(outcome);
  }

  add(outcome: Outcome): void {
    this.#done++;
    this.#urls += outcome.urls ?? 0;
    if (outcome.status === 'failed') this.#failed++;
  }

  /** Such as `1,200/5,000 sites`. */
  get count(): string {
    return `${this.#done.toLocaleString('en')}/${this.#total.toLocaleString('en')} sites`;
  }

  render(): string {
    const bar = '█'.repeat((BAR_WIDTH * this.#done) / this.#total).padEnd(BAR_WIDTH, '░');
    const failed = this.#failed > 0 && `${this.#failed.toLocaleString('en')} failed`;
    const urls = `${this.#urls.toLocaleString('en')} URLs`;
    return `${bar} ${[this.count, this.#formatRemainingTime(), failed, urls].filter(Boolean).join(', ')}`;
  }

  #formatRemainingTime(): string | undefined {
    const doneSinceStart = this.#done - this.#doneAtStart;
    if (doneSinceStart < MIN_SITES_FOR_ESTIMATE) return undefined;
    const secondsPerSite = (performance.now() - this.#startedAtMs) / 1000 / doneSinceStart;
    const seconds = Math.ceil(secondsPerSite * (this.#total - this.#done));
    return seconds < 100 ? `${seconds} s left` : `${Math.round(seconds / 60)} min left`;
  }
}
