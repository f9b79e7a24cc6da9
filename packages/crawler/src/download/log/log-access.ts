import type { LogReader } from './log-reader.ts';
import type { LogWriter } from './log-writer.ts';

/** The logs that one download reads and writes. */
export interface LogAccess {
  /** The entries of earlier attempts of this map, which apply without a request. */
  readonly resumed: LogReader;
  /** The entries of a previous map, which apply after HTTP 304. */
  readonly previous: LogReader;
  readonly writer: LogWriter | undefined;
  /** The page records that were taken from `resumed`. */
  readonly replayedRecords: WeakSet<object>;
}
