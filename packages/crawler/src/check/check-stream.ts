import type { CheckedUrl, CheckSummary } from '@mapmill/contracts';

/** The rows of a check, in input order. Iterate once; leaving the loop stops the check. */
export interface CheckStream extends AsyncIterable<CheckedUrl> {
  /** The same rows in non-empty arrays, which is faster. A slow consumer pauses the check. */
  batches(): AsyncIterable<CheckedUrl[]>;
  /** Ends the requests early. The rows without a result are yielded as `unchecked`. */
  stop(): void;
  /** The counts of the rows. Throws until iteration has ended. */
  readonly summary: CheckSummary;
}
