import type { Link, MapSummary } from '@mapmill/contracts';

/** A map's links as they are found. Iterate once; leaving the loop stops the map. */
export interface MapStream extends AsyncIterable<Link> {
  /** The same links in non-empty arrays, which is faster. A slow consumer pauses the map. */
  batches(): AsyncIterable<Link[]>;
  /** Ends the map early: iteration yields what was found, and the summary reports it as truncated. */
  stop(): void;
  /** The rest of the result. Throws until iteration has ended. */
  readonly summary: MapSummary;
}
