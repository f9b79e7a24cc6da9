import { shouldYield, yieldToEventLoop } from '@mapmill/concurrency';
import { VERSION } from '@mapmill/contracts';
import {
  decodeChunk,
  decompressBlock,
  splitChunks,
  type Chunk,
  type IndexRow,
} from './chunk-format.ts';
import type { LogChunks } from './log-options.ts';

/** Entries are read in roughly the order in which they were written, so few blocks are in use. */
const MAX_CACHED_BLOCKS = 32;

/** A replay has ended after this long without a read. Some entries may never be needed. */
const REPLAY_IDLE_MS = { allRead: 250, someUnread: 3000 };

export interface LogEntry<Value> {
  value: Value;
  /** `value` as it is stored. */
  json: Buffer;
  /** The compressed blocks of a response body. */
  body: Buffer[];
  /** Whether this version of mapmill wrote it. */
  isCurrentRelease: boolean;
}

/** Looks up the entries of a log by key. The chunks stay compressed. */
export class LogReader {
  readonly #index = new Map<string, { chunk: Omit<Chunk, 'rows'>; row: IndexRow; isRead?: true }>();
  readonly #cache = new Map<Buffer, Buffer>();
  /** How many entries of `#index` have been read. */
  #readCount = 0;
  /** Infinity until the chunks are loaded. */
  #lastReadAt = Infinity;

  get isReplaying(): boolean {
    const { allRead, someUnread } = REPLAY_IDLE_MS;
    const idleMs = this.#readCount < this.#index.size ? someUnread : allRead;
    return performance.now() - this.#lastReadAt < idleMs;
  }

  /** Indexes the chunks of `variant`. A later entry replaces an earlier one with the same key. */
  async load(chunks: LogChunks, variant: string, group: string, signal: AbortSignal) {
    for await (const data of chunks) {
      for (const { rows, ...chunk } of splitChunks(data).map(decodeChunk)) {
        if (chunk.variant !== variant) continue;
        for (const row of rows) this.#index.set(row[0], { chunk, row });
        while (shouldYield(group)) await yieldToEventLoop(group);
      }
      if (signal.aborted) break;
    }
    this.#lastReadAt = performance.now();
  }

  getEntry<Value>(key: string): LogEntry<Value> | undefined {
    const location = this.#index.get(key);
    if (!location) return undefined;
    if (!location.isRead) this.#readCount += 1;
    location.isRead = true;
    this.#lastReadAt = performance.now();
    const { blocks, release } = location.chunk;
    const [, block, start, end, bodyStart = 0, bodyEnd = 0] = location.row;
    const json = this.#readBlock(blocks[block]!).subarray(start, end);
    return {
      value: JSON.parse(json.toString()) as Value,
      json,
      body: blocks.slice(bodyStart, bodyEnd),
      isCurrentRelease: release === VERSION,
    };
  }

  /** Like `getEntry`, and removes the entry. A chunk is freed once it has no entries left. */
  takeEntry<Value>(key: string): LogEntry<Value> | undefined {
    const entry = this.getEntry<Value>(key);
    if (this.#index.delete(key)) this.#readCount -= 1;
    return entry;
  }

  #readBlock(block: Buffer): Buffer {
    const data = this.#cache.get(block) ?? decompressBlock(block);
    this.#cache.delete(block);
    this.#cache.set(block, data);
    if (this.#cache.size > MAX_CACHED_BLOCKS) this.#cache.delete(this.#cache.keys().next().value!);
    return data;
  }
}
