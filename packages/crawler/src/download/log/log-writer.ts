import { addAbortListener } from 'node:events';
import type { Clock } from '@mapmill/concurrency';
import { VERSION } from '@mapmill/contracts';
import { BLOCK_BYTES, compressBlock, encodeChunk, type IndexRow } from './chunk-format.ts';
import type { Checkpoint } from './log-options.ts';

const FLUSH_DELAY_MS = 2000;
/** The compressed size at which a chunk is appended before `FLUSH_DELAY_MS`. */
const FLUSH_BYTES = 1024 * 1024;

interface WriterOptions {
  checkpoint: Checkpoint;
  variant: string;
  clock: Clock;
  /** Receives the first rejection of `append`. Nothing is appended after it. */
  onError: (error: unknown) => void;
}

/** Collects entries into chunks, and appends one chunk at a time. */
export class LogWriter {
  readonly #options: WriterOptions;
  #rows: IndexRow[] = [];
  #blocks: Buffer[] = [];
  #compressedBytes = 0;
  /** The values that are not compressed yet. Their rows get a block number in `#closeBlock`. */
  #values: Buffer[] = [];
  #valueBytes = 0;
  #timer: Disposable | undefined;
  #appending: Promise<void> | undefined;
  /** Whether the next chunk is to be appended as soon as `#appending` settles. */
  #isDue = false;
  #isClosed = false;

  constructor(options: WriterOptions) {
    this.#options = options;
  }

  /** Waits while a full chunk waits for the previous `append`, or until `signal` is aborted. */
  async waitForCapacity(signal: AbortSignal): Promise<void> {
    if (this.#compressedBytes < FLUSH_BYTES) return;
    const aborted = Promise.withResolvers<unknown>();
    using _listener = addAbortListener(signal, aborted.resolve);
    await Promise.race([this.#appending, aborted.promise]);
  }

  /** `body` consists of compressed blocks. */
  write(key: string, json: Buffer, body: readonly Buffer[] = []): void {
    if (this.#isClosed) return;
    const row: IndexRow = [key, 0, this.#valueBytes, (this.#valueBytes += json.length)];
    if (body.length > 0) row.push(this.#blocks.length, this.#blocks.length + body.length);
    for (const block of body) this.#addBlock(block);
    this.#rows.push(row);
    this.#values.push(json);
    if (this.#valueBytes >= BLOCK_BYTES) this.#closeBlock();
    if (this.#compressedBytes >= FLUSH_BYTES) return this.#flush();
    this.#timer ??= this.#options.clock.setTimer(FLUSH_DELAY_MS, () => this.#flush(), {
      keepsAlive: false,
    });
  }

  /** Appends the remaining entries, and ignores later ones. Never rejects. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#flush();
    while (this.#appending) await this.#appending;
  }

  #addBlock(block: Buffer): void {
    this.#blocks.push(block);
    this.#compressedBytes += block.length;
  }

  #closeBlock(): void {
    if (this.#values.length === 0) return;
    for (const row of this.#rows.slice(-this.#values.length)) row[1] = this.#blocks.length;
    this.#addBlock(compressBlock(Buffer.concat(this.#values)));
    this.#values = [];
    this.#valueBytes = 0;
  }

  #flush(): void {
    this.#timer?.[Symbol.dispose]();
    this.#timer = undefined;
    this.#isDue = this.#appending !== undefined;
    if (this.#isDue || this.#rows.length === 0) return;
    const { checkpoint, variant, onError } = this.#options;
    this.#closeBlock();
    const chunk = encodeChunk({
      variant,
      release: VERSION,
      rows: this.#rows,
      blocks: this.#blocks,
    });
    this.#rows = [];
    this.#blocks = [];
    this.#compressedBytes = 0;
    this.#appending = Promise.try(() => checkpoint.append(chunk))
      .catch((error: unknown) => {
        this.#isClosed = true;
        this.#rows = [];
        onError(error);
      })
      .then(() => {
        this.#appending = undefined;
        if (this.#isDue) this.#flush();
      });
  }
}
