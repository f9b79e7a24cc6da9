import type { IncomingHttpHeaders } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { FetchError, type HttpResponse, type Redirect } from '@mapmill/http';
import { BLOCK_BYTES, compressBlock, decompressBlock } from './chunk-format.ts';
import { PARSED_HEADERS, pickHeaders } from './stored-headers.ts';
import { getValidators, type Validators } from './validators.ts';

/** A body that its reader did not finish is stored only up to this size. */
const MAX_PARTIAL_BYTES = 1024 * 1024;

/** A response without its body, as plain JSON. */
export interface StoredResponse {
  url: string;
  status: number;
  headers: IncomingHttpHeaders;
  /** The separate lines of `X-Robots-Tag`, in the format of `HttpResponse.rawHeaders`. */
  rawHeaders: string[];
  redirects: (Omit<Redirect, 'from' | 'to'> & { from: string; to: string })[];
  /** Only the start of the body is stored, because the reader needed no more. */
  isPartial: boolean;
  /** The response, or one of its redirects, may have set a cookie. */
  setsCookies: boolean;
  validators?: Validators | undefined;
}

export function serializeRedirects({ redirects }: HttpResponse): StoredResponse['redirects'] {
  return redirects.map((hop) => ({ ...hop, from: hop.from.href, to: hop.to.href }));
}

type RecordListener = (stored: Omit<StoredResponse, 'setsCookies'>, body: Buffer[]) => void;

/** Compresses a body while it is read, and calls `onRecorded` at most once. */
export class ResponseRecorder {
  /** The response to pass to the reader. */
  readonly response: HttpResponse;
  readonly #onRecorded: RecordListener;
  readonly #blocks: Buffer[] = [];
  #pending: Buffer[] = [];
  #pendingBytes = 0;
  #totalBytes = 0;
  #isFinished = false;

  constructor(source: HttpResponse, onRecorded: RecordListener) {
    this.#onRecorded = onRecorded;
    this.response = { ...source, read: () => this.#read(source) };
  }

  /** Call it after the reader has returned. Adds the unread data that has already arrived. */
  async finish(): Promise<void> {
    while (!this.#isFinished && this.#totalBytes <= MAX_PARTIAL_BYTES) {
      const chunk = await Promise.race([this.response.read().catch(() => {}), setImmediate()]);
      if (!chunk) return this.#record(true);
    }
  }

  async #read(source: HttpResponse): Promise<Buffer | undefined> {
    const chunk = await source.read().catch((error: unknown) => {
      this.#isFinished = true;
      throw error;
    });
    if (!chunk) this.#record(false);
    else if (!this.#isFinished) {
      this.#pending.push(chunk);
      this.#pendingBytes += chunk.length;
      this.#totalBytes += chunk.length;
      if (this.#pendingBytes >= BLOCK_BYTES) this.#closeBlock();
    }
    return chunk;
  }

  #closeBlock(): void {
    if (this.#pendingBytes > 0) this.#blocks.push(compressBlock(Buffer.concat(this.#pending)));
    this.#pending = [];
    this.#pendingBytes = 0;
  }

  #record(isPartial: boolean): void {
    if (this.#isFinished) return;
    this.#isFinished = true;
    this.#closeBlock();
    const { url, status, headers, rawHeaders = [] } = this.response;
    const stored = {
      url: url.href,
      status,
      isPartial,
      headers: pickHeaders(headers, PARSED_HEADERS),
      rawHeaders: rawHeaders.filter((_, index) => /^x-robots-tag$/i.test(rawHeaders[index & ~1]!)),
      redirects: serializeRedirects(this.response),
      validators: isPartial ? undefined : getValidators(this.response),
    };
    this.#onRecorded(stored, this.#blocks);
  }
}

/**
 * Passes a stored response to `read`. Returns undefined if `read` needed more than a partial body.
 * To `read` that is a connection reset, after which it expects another attempt.
 */
export async function replayResponse<T>(
  stored: StoredResponse,
  body: readonly Buffer[],
  read: (response: HttpResponse) => Promise<T>,
): Promise<{ value: T } | undefined> {
  let blockIndex = 0;
  let reset: FetchError | undefined;
  const response: HttpResponse = {
    url: new URL(stored.url),
    status: stored.status,
    headers: stored.headers,
    rawHeaders: stored.rawHeaders,
    redirects: stored.redirects.map((hop) => ({
      ...hop,
      from: new URL(hop.from),
      to: new URL(hop.to),
    })),
    async read() {
      const block = body[blockIndex++];
      if (block || !stored.isPartial) return block && decompressBlock(block);
      throw (reset ??= new FetchError('reset', 'only the start of the body was stored'));
    },
    retryIfTransient() {},
    pauseUntil: (resumed) => resumed,
  };
  try {
    const value = await read(response);
    return reset ? undefined : { value };
  } catch (error) {
    if (reset && error === reset) return undefined;
    throw error;
  }
}
