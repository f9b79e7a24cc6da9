import type { Link, MapOptions, MapProgress, MapSummary } from '@mapmill/contracts';

/** The maximum and default `limit` of a map created by a tool. */
export const MAX_MAP_LINKS = 100_000;

/** A completed map. `batches` can be iterated once. */
export interface StoredMap extends MapSummary {
  id: string;
  batches: Iterable<readonly Link[]> | AsyncIterable<readonly Link[]>;
}

/**
 * Creates and stores maps for the tools. Methods throw `MapmillError` for errors that the caller
 * can fix.
 */
export interface MapBackend {
  /** Maps a site, and stops when `signal` aborts. */
  map(
    url: string,
    options: MapOptions,
    call: { signal: AbortSignal; onProgress: (progress: MapProgress) => void },
  ): Promise<StoredMap>;
  read(id: string): Promise<StoredMap>;
  /** Returns the latest previous map with the same URL and selection, preferring a complete one. */
  findPreviousId(id: string): Promise<string | undefined>;
  /** Runs `work`, which loads a map's links into memory, when capacity is available. */
  inMemory<Result>(work: () => Promise<Result>): Promise<Result>;
}
