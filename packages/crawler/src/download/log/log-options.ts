/** The chunks of a download log, in the order in which they were appended. */
export type LogChunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** The storage of a map's download log. */
export interface Checkpoint {
  /** The chunks appended by earlier attempts. Their downloads are not requested again. */
  chunks: LogChunks;
  /** Stores one chunk. Calls never overlap. A rejection fails the map with that error. */
  append(chunk: Uint8Array): Promise<void>;
  /**
   * The part of `timeout` that the earlier attempts used. If it is set, the deadline and `stop()`
   * wait until `chunks` are replayed, so that the result includes their pages.
   */
  elapsedMs?: number | undefined;
}

/** The earlier run in a state directory. */
export interface ResumedRun {
  /** When its first attempt started, in ISO 8601. */
  startedAt: string;
  /** Whether its last attempt ended without being stopped. */
  wasFinished: boolean;
}

export interface LogOptions {
  /** A directory for a `checkpoint`. A repeated call continues from it, and returns the complete result. */
  stateDirectory?: string | undefined;
  /** Called before the first request if `stateDirectory` contains an earlier run. */
  onResume?: ((run: ResumedRun) => void) | undefined;
  /** Logs each download, so that an interrupted or truncated map can be continued. */
  checkpoint?: Checkpoint | undefined;
  /** The log of a previous map. Its downloads are reused if the site responds with HTTP 304. */
  revalidate?: { chunks: LogChunks } | undefined;
}
