import { FetchError, type HttpResponse } from '@mapmill/http';
import { ByteReader, type NextBytes } from './byte-reader.ts';
import { unwrap } from './compression.ts';
import { CHUNK_BYTES, ChecksumError } from './inflate.ts';
import { createDecoder, ENCODING_SNIFF_BYTES } from './text-decoder.ts';

const MAX_COMPRESSION_LAYERS = 3;
/** Small enough to parse in a millisecond, and to stay out of V8's large-object space. */
const TEXT_CHUNK_BYTES = 64 * 1024;
/** The first chunk is smaller, because it may be all that is parsed of a prefetched sitemap. */
const FIRST_TEXT_CHUNK_BYTES = 16 * 1024;

/** Why a body is incomplete. `cause` is a clause for a message. */
export type BodyError =
  | { kind: 'network'; cause: string; error: FetchError }
  | { kind: 'damaged' | 'corrupt' | 'too_large'; cause: string };

/**
 * A response's text, decompressed and decoded. Iteration never throws: it yields the text received
 * before a failure, which `error` then describes.
 */
export class BodyText {
  /** The number of decompressed bytes read. */
  bytes = 0;
  error: BodyError | undefined;
  /** The WHATWG name of the character encoding. It is set before the first text is yielded. */
  encoding = 'utf-8';
  readonly #response: Pick<HttpResponse, 'headers' | 'read'>;
  readonly #maxBytes: number;
  readonly #isHtml: boolean;
  readonly #layers: AsyncGenerator<Buffer>[] = [];

  constructor(
    response: Pick<HttpResponse, 'headers' | 'read'>,
    maxBytes: number,
    { isHtml = false } = {},
  ) {
    this.#isHtml = isHtml;
    this.#response = response;
    this.#maxBytes = maxBytes;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    try {
      const input = await this.#decompress();
      const head = await input.peek(ENCODING_SNIFF_BYTES);
      const decoder = await createDecoder(
        head,
        this.#response.headers['content-type'],
        this.#isHtml,
      );
      this.encoding = decoder.encoding;
      for await (const chunk of this.#readChunks(input))
        yield decoder.decode(chunk, { stream: true });
      const rest = this.error?.kind === 'too_large' ? '' : decoder.decode();
      if (rest) yield rest;
    } finally {
      this.#closeLayers();
    }
  }

  /** Reads the body without decoding it. */
  async readBytes(): Promise<Buffer> {
    try {
      return Buffer.concat(await Array.fromAsync(this.#readChunks(await this.#decompress())));
    } finally {
      this.#closeLayers();
    }
  }

  async *#readChunks(input: ByteReader): AsyncGenerator<Buffer> {
    for (let chunk = await input.read(); chunk; chunk = await input.read()) {
      const chunkBytes =
        this.bytes === 0 && !this.#isHtml ? FIRST_TEXT_CHUNK_BYTES : TEXT_CHUNK_BYTES;
      const capacity = Math.min(chunkBytes, this.#maxBytes - this.bytes);
      if (capacity === 0) return this.#reportTooLarge();
      input.unread(chunk.subarray(capacity));
      this.bytes += Math.min(capacity, chunk.length);
      yield chunk.subarray(0, capacity);
    }
    if (isPartialContent(this.#response.headers['content-range'])) {
      this.error ??= {
        kind: 'damaged',
        cause: 'its Content-Range header covers only part of the body',
      };
    }
  }

  #closeLayers(): void {
    for (const layer of this.#layers) layer.return(undefined).catch(() => {});
  }

  async #decompress(): Promise<ByteReader> {
    const codings =
      this.#response.headers['content-encoding']?.toLowerCase().match(/[\w-]+/g) ?? [];
    let input = this.#createReader(() => this.#response.read());
    for (;;) {
      const layer = await unwrap(input, codings);
      if (!layer) return input;
      if (this.#layers.push(layer) > MAX_COMPRESSION_LAYERS) {
        this.error ??= {
          kind: 'damaged',
          cause: `it has more than ${MAX_COMPRESSION_LAYERS} layers of compression`,
        };
        return new ByteReader(async () => undefined);
      }
      input = this.#createReader(async () => (await layer.next()).value as Buffer | undefined);
    }
  }

  /** Converts an error to end of input, so that the following stages flush their buffers. */
  #createReader(next: NextBytes): ByteReader {
    // Compressed input can be unbounded and still decompress to no output.
    let remainingBytes = this.#maxBytes + 2 * CHUNK_BYTES;
    return new ByteReader(async () => {
      try {
        if (remainingBytes < 0) {
          this.#reportTooLarge();
          return undefined;
        }
        const chunk = await next();
        remainingBytes -= chunk?.length ?? 0;
        return chunk;
      } catch (error) {
        this.error ??= toBodyError(error);
        return undefined;
      }
    });
  }

  #reportTooLarge(): void {
    this.error = { kind: 'too_large', cause: `it is larger than ${this.#maxBytes} bytes` };
  }
}

/** Reads a response's decompressed bytes. It never throws: `error` reports why the body is incomplete. */
export async function readBodyBytes(
  response: Pick<HttpResponse, 'headers' | 'read'>,
  maxBytes: number,
): Promise<{ bytes: Buffer; error: BodyError | undefined }> {
  const body = new BodyText(response, maxBytes);
  const bytes = await body.readBytes();
  return { bytes, error: body.error };
}

/** A faulty cache may respond with the range that another client requested. */
function isPartialContent(contentRange = ''): boolean {
  const [, first, last, total] = /^bytes (\d+)-(\d+)\/(\d+)$/.exec(contentRange) ?? [];
  return total !== undefined && Number(last) - Number(first) + 1 < Number(total);
}

function toBodyError(error: unknown): BodyError {
  if (error instanceof FetchError) return { kind: 'network', cause: error.message, error };
  const kind = error instanceof ChecksumError ? 'corrupt' : 'damaged';
  return { kind, cause: 'its compressed data is damaged or incomplete' };
}
