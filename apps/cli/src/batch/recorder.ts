import { getOutcome } from '@mapmill/contracts';
import type { MapStream } from '@mapmill/crawler';
import type { RequestPages } from '@mapmill/results';
import { readSavedMap } from '../diff/saved-map.ts';
import { UsageError } from '../failure.ts';
import { generateJson } from '../map/result-text.ts';
import { Comparer } from './compare.ts';
import { getSiteFilePath, type BatchDirectory } from './directory.ts';
import { describeResult, PARTIAL_REASONS, type OutcomeDetails } from './outcomes.ts';
import type { Outcome } from './journal.ts';

/** Identifies the site of a result, and the server run that produced it. */
export type Origin = Pick<Outcome, 'site' | 'run_id'> & { mapped_at?: string | undefined };

/** Saves each site's outcome and compares its result with the previous one. */
export class Recorder {
  readonly #directory: BatchDirectory;
  readonly onOutcome: (outcome: Outcome) => void;
  /** The previous outcomes of the sites that are being retried. */
  readonly #retried: Map<string, Outcome>;
  readonly #comparer: Comparer;

  constructor(directory: BatchDirectory, onOutcome: (outcome: Outcome) => void) {
    this.#directory = directory;
    this.onOutcome = onOutcome;
    this.#comparer = new Comparer(directory);
    this.#retried = directory.readRetried();
  }

  /** `requestPages` verifies the pages that have left the site's list since its previous result. */
  async saveResult(
    origin: Origin,
    map: Pick<MapStream, 'batches' | 'summary'>,
    requestPages: RequestPages | undefined,
  ): Promise<void> {
    const before = this.#findKeptOutcome(origin);
    const isBetter = (): boolean =>
      !before || getOutcome(map.summary) === 'ok' || map.summary.total >= (before.urls ?? 0);
    const bytes = await this.#directory.write(
      getSiteFilePath('sites', origin.site),
      generateJson(map),
      { shouldCommit: isBetter },
    );
    const details = { ...describeResult(map.summary), bytes };
    if (before && !isBetter())
      return this.#keep(before, origin, 'found fewer URLs', details.message);
    this.#record(origin, await this.#addComparison(origin.site, details, requestPages));
  }

  saveFailure(origin: Origin, reason: string, message: string): void {
    const before = this.#findKeptOutcome(origin);
    if (before) return this.#keep(before, origin, 'failed', message);
    // Remove files left by an attempt that was killed before it was recorded.
    this.#directory.remove(getSiteFilePath('sites', origin.site));
    this.#directory.remove(getSiteFilePath('changes', origin.site));
    this.#record(origin, { status: 'failed', reason, message });
  }

  /** Recomputes an outcome from version 0.1.0, which had no `partial` or `unconfirmed`. */
  async upgrade(outcome: Outcome): Promise<void> {
    const { complete, coverage = null } = await readSavedMap(
      this.#directory.path(getSiteFilePath('sites', outcome.site)),
    );
    const details: OutcomeDetails = { ...outcome, coverage };
    if (outcome.status === 'ok' && !complete) {
      details.status = 'partial';
      details.reason = PARTIAL_REASONS[coverage ?? 'page'];
    }
    this.#record(outcome, await this.#addComparison(outcome.site, details));
  }

  /** The site's outcome from before this retry, if it has a result. */
  #findKeptOutcome({ site }: Origin): Outcome | undefined {
    const before = this.#retried.get(site);
    return before && this.#directory.hasResultFile(before) ? before : undefined;
  }

  #keep(before: Outcome, retry: Origin, cause: string, details = ''): void {
    const message = `The retry ${cause}, so this is the result from before it. ${details}`;
    this.#record(before, { ...before, run_id: retry.run_id, message });
  }

  async #addComparison(
    site: string,
    details: OutcomeDetails,
    requestPages?: RequestPages,
  ): Promise<OutcomeDetails> {
    if (!this.#directory.has(getSiteFilePath('previous', site))) return details;
    try {
      const comparison = await this.#comparer.compare(site, requestPages);
      return { ...details, ...comparison };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return { ...details, message: `${details.message} Not compared: ${error.message}` };
    }
  }

  #record(origin: Origin, details: OutcomeDetails): void {
    const mappedAt = origin.mapped_at ?? new Date().toISOString();
    const outcome: Outcome = { type: 'outcome', ...origin, mapped_at: mappedAt, ...details };
    this.#directory.record(outcome);
    this.onOutcome(outcome);
  }
}
