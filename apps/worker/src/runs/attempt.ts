import type { MapProgress } from '@mapmill/contracts';
import type { RunAttempt } from '@mapmill/store';

/**
 * `released`: reset to pending for another attempt. `revoked`: cancelled, or reclaimed by a sweep.
 */
export type Outcome = 'completed' | 'failed' | 'released' | 'revoked';

/** The abort reason of an attempt's signal. */
export class Interruption extends Error {
  readonly outcome: 'released' | 'revoked';

  constructor(outcome: 'released' | 'revoked') {
    super(`The run was ${outcome}.`);
    this.outcome = outcome;
  }
}

/** An attempt that this worker is making. */
export interface ActiveAttempt extends RunAttempt {
  controller: AbortController;
  /** Aborted to end the map with the links that it has. */
  stopController: AbortController;
  isClaimed: boolean;
  progress: MapProgress;
}
