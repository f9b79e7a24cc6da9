import { FairSemaphore, type Clock } from '@mapmill/concurrency';
import { HostLimiters, type HostCoordinator } from '@mapmill/http';

/** Limits on the resources that all maps of one client use together. */
export interface BudgetOptions {
  /** Requests in flight. Default 512. */
  sockets?: number | undefined;
  /** Bytes of prefetched responses. Default 256 MiB. */
  bufferedBytes?: number | undefined;
  /** Whether large sites may be parsed in a second thread. Default true. */
  parserThread?: boolean | undefined;
  /** Shares the limits of each host with the clients of other processes. */
  hostCoordinator?: HostCoordinator | undefined;
}

const LARGE_PAGE_PERMITS = { perWorkspace: 3, overall: 6 };

/**
 * The resources that the maps of one client share. An exhausted budget stops prefetching, but each
 * map's earliest unfinished request still gets a connection and a buffer.
 */
export class Budget {
  readonly limiters: HostLimiters;
  /** Bounds the number of large pages that are in memory at once, whatever the number of maps. */
  readonly largePages = new FairSemaphore(LARGE_PAGE_PERMITS);
  readonly allowsThread: boolean;
  bufferedBytes = 0;
  readonly #maxSockets: number;
  readonly #maxBufferedBytes: number;

  constructor(options: BudgetOptions = {}, clock?: Clock) {
    const { sockets = 512, bufferedBytes = 256 * 1024 * 1024, parserThread = true } = options;
    this.limiters = new HostLimiters({ clock, coordinator: options.hostCoordinator });
    this.allowsThread = parserThread;
    this.#maxSockets = sockets;
    this.#maxBufferedBytes = bufferedBytes;
  }

  get isBufferFull(): boolean {
    return this.bufferedBytes >= this.#maxBufferedBytes;
  }

  get isExhausted(): boolean {
    return this.isBufferFull || this.limiters.activeRequestCount >= this.#maxSockets;
  }
}
