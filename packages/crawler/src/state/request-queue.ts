import type { Clock } from '@mapmill/concurrency';
import type { EntryBatch } from '../model/entry-batch.ts';
import type { Budget } from './budget.ts';

/** How many chunks the head may buffer. With a full budget, it is 1. */
const MAX_HEAD_CHUNKS = 4;
/** The memory of a running download besides its chunks: socket buffer, decompressor and parser. */
const DOWNLOAD_OVERHEAD_BYTES = 512 * 1024;
/** The head is stalled in each interval in which it delivers fewer than `bytes`. */
const STALL = { intervalMs: 250, bytes: 1024 * 1024 };

/** How far downloads may run ahead of the head of the queue. */
export interface PrefetchLimits {
  /** Downloads that run at once. */
  concurrency: number;
  /** How many requests after the head may be started. */
  distance: number;
  /** The total size of the buffered chunks. */
  bytes: number;
}

/** The queue's interface to a running download. */
export interface DownloadContext<Request, Chunk> {
  /** Resolves when the request becomes the head. Undefined if it was the head when it started. */
  whenHead: Promise<void> | undefined;
  /** Whether the queue has moved past the request, which should then return. */
  isDropped: () => boolean;
  /** Returns a promise to wait for if the buffer has no capacity for another chunk. */
  waitForCapacity: () => Promise<void> | undefined;
  push: (chunk: Chunk, sizeBytes: number) => void;
  /** Enqueues a request after this one and its previous children: depth first. */
  addChild: (request: Request) => void;
}

/** The request at the head of the queue. The first call of either method starts it if necessary. */
export interface Download<Request, Chunk, Result> {
  request: Request;
  /** The next chunk, or undefined once the download has returned. */
  readChunk: () => Promise<Chunk | undefined>;
  /** Call it after the last chunk. */
  getResult: () => Promise<Result>;
}

/** Downloads and processes one kind of request. */
export interface RequestHandler<Request, Chunk, Result> {
  /** Runs concurrently and in any order, so it must not change what the map lists. */
  download(request: Request, context: DownloadContext<Request, Chunk>): Promise<Result>;
  /** Runs in queue order. It may enqueue requests, and yields the entries to list. */
  process(download: Download<Request, Chunk, Result>): AsyncIterable<EntryBatch>;
  /** `stallCount` is the number of intervals for which the head has been stalled. */
  getPrefetchLimits(stallCount: number): PrefetchLimits;
  /** If this returns false, the request starts only as the head. */
  canPrefetch?(request: Request): boolean;
}

interface Slot {
  handler: RequestHandler<unknown, unknown, unknown>;
  request: unknown;
  next?: Slot | undefined;
  lastChild?: Slot;
  chunks?: { chunk: unknown; sizeBytes: number }[];
  result?: Promise<unknown>;
  promotion?: PromiseWithResolvers<void>;
  reservedBytes?: number;
  isDone?: true;
  isDropped?: true;
}

/**
 * A map's requests. They are downloaded concurrently into a bounded buffer and processed strictly
 * in order, so network timing does not change the result. The head always runs and has capacity.
 */
export class RequestQueue implements Disposable {
  readonly #budget: Budget;
  readonly #clock: Clock;
  #head: Slot | undefined;
  /** A linked list of the requests after the head. */
  #next: Slot | undefined;
  #last: Slot | undefined;
  #runningCount = 0;
  #bufferedBytes = 0;
  #stallCount = 0;
  #recentBytes = 0;
  #stallTimer: Disposable | undefined;
  #change: PromiseWithResolvers<void> | undefined;
  #isPrefetchScheduled = false;

  constructor(budget: Budget, clock: Clock) {
    this.#budget = budget;
    this.#clock = clock;
  }

  /** Adds a request after all others: breadth first. */
  enqueue<Request, Chunk, Result>(
    handler: RequestHandler<Request, Chunk, Result>,
    request: Request,
  ): void {
    this.#insertAfter(this.#next ? this.#last : undefined, { handler, request });
  }

  /** Drops the head and returns the processing of the next request, or undefined if there is none. */
  dequeue(): AsyncIterable<EntryBatch> | undefined {
    const slot = this.#advance();
    if (!slot) return undefined;
    this.#stallTimer = this.#clock.setTimer(STALL.intervalMs, this.#detectStall, {
      keepsAlive: false,
    });
    this.#schedulePrefetch();
    return slot.handler.process({
      request: slot.request,
      readChunk: () => this.#readChunk(slot),
      getResult: () => slot.result ?? this.#start(slot),
    });
  }

  /** Drops every request, and returns its memory to the budget. */
  [Symbol.dispose](): void {
    while (this.#advance());
  }

  #advance(): Slot | undefined {
    if (this.#head) this.#drop(this.#head);
    this.#stallTimer?.[Symbol.dispose]();
    this.#stallCount = 0;
    this.#head = this.#next;
    this.#next = this.#head?.next;
    this.#head?.promotion?.resolve();
    return this.#head;
  }

  /** If `previous` is undefined or the head, `slot` becomes the next request. */
  #insertAfter(previous: Slot | undefined, slot: Slot): Slot {
    if (!previous || previous === this.#head) [slot.next, this.#next] = [this.#next, slot];
    else [slot.next, previous.next] = [previous.next, slot];
    if (!slot.next) this.#last = slot;
    this.#schedulePrefetch();
    return slot;
  }

  async #readChunk(slot: Slot): Promise<unknown> {
    if (!slot.result) void this.#start(slot);
    while (!slot.chunks?.length && !slot.isDone) await this.#waitForChange();
    const buffered = slot.chunks?.shift();
    if (!buffered) return undefined;
    this.#addBytes(-buffered.sizeBytes);
    this.#recentBytes += buffered.sizeBytes;
    this.#notify();
    return buffered.chunk;
  }

  #drop(slot: Slot): void {
    slot.isDropped = true;
    this.#reserve(slot, 0);
    for (const { sizeBytes } of slot.chunks?.splice(0) ?? []) this.#addBytes(-sizeBytes);
    this.#notify();
  }

  #start(slot: Slot): Promise<unknown> {
    if (slot !== this.#head) slot.promotion = Promise.withResolvers();
    // Reserved up front, or many maps would all start downloads before any had buffered a chunk.
    this.#reserve(slot, slot.promotion ? DOWNLOAD_OVERHEAD_BYTES : 0);
    this.#runningCount += 1;
    const finish = (): void => {
      this.#reserve(slot, 0);
      this.#runningCount -= 1;
      slot.isDone = true;
      this.#notify();
      this.#schedulePrefetch();
    };
    slot.result = slot.handler.download(slot.request, {
      whenHead: slot.promotion?.promise,
      isDropped: () => slot.isDropped === true,
      waitForCapacity: () => (this.#hasCapacity(slot) ? undefined : this.#waitForCapacity(slot)),
      push: (chunk, sizeBytes) => {
        if (slot.isDropped) return;
        (slot.chunks ??= []).push({ chunk, sizeBytes });
        this.#addBytes(sizeBytes);
        if (slot === this.#head) this.#notify();
      },
      addChild: (request) => {
        if (slot.isDropped) return;
        let previous = slot;
        while (previous.lastChild) previous = previous.lastChild;
        slot.lastChild = this.#insertAfter(previous, { handler: slot.handler, request });
      },
    });
    slot.result.then(finish, finish);
    return slot.result;
  }

  #hasCapacity(slot: Slot): boolean {
    if (slot.isDropped) return true;
    const { isBufferFull } = this.#budget;
    if (slot === this.#head)
      return (slot.chunks?.length ?? 0) < (isBufferFull ? 1 : MAX_HEAD_CHUNKS);
    const { bytes } = slot.handler.getPrefetchLimits(this.#stallCount);
    return this.#bufferedBytes < bytes && !isBufferFull;
  }

  async #waitForCapacity(slot: Slot): Promise<void> {
    while (!this.#hasCapacity(slot)) await this.#waitForChange();
  }

  readonly #detectStall = (): void => {
    if (this.#recentBytes < STALL.bytes) this.#stallCount += 1;
    this.#recentBytes = 0;
    this.#stallTimer = this.#clock.setTimer(STALL.intervalMs, this.#detectStall, {
      keepsAlive: false,
    });
    this.#notify();
    this.#schedulePrefetch();
  };

  /** Deferred until the chunks at hand have been listed, since they may reach `limit`. */
  #schedulePrefetch(): void {
    if (this.#isPrefetchScheduled) return;
    this.#isPrefetchScheduled = true;
    setImmediate(() => {
      this.#isPrefetchScheduled = false;
      this.#prefetch();
    });
  }

  #prefetch(): void {
    if (!this.#next) return;
    const { concurrency, distance, bytes } = this.#next.handler.getPrefetchLimits(this.#stallCount);
    let slot: Slot | undefined = this.#next;
    for (let index = 0; slot && index < distance; slot = slot.next, index++) {
      if (this.#runningCount >= concurrency || this.#bufferedBytes >= bytes) return;
      if (this.#budget.isExhausted) return;
      if (!slot.result && slot.handler.canPrefetch?.(slot.request) !== false)
        void this.#start(slot);
    }
  }

  #reserve(slot: Slot, bytes: number): void {
    this.#budget.bufferedBytes += bytes - (slot.reservedBytes ?? 0);
    slot.reservedBytes = bytes;
  }

  #addBytes(bytes: number): void {
    this.#bufferedBytes += bytes;
    this.#budget.bufferedBytes += bytes;
  }

  #waitForChange(): Promise<void> {
    return (this.#change ??= Promise.withResolvers()).promise;
  }

  #notify(): void {
    this.#change?.resolve();
    this.#change = undefined;
  }
}
