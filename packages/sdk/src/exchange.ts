import { ConnectionError } from './errors.ts';

/** One request and its response, aborted if the server sends nothing for `idleTimeoutMs`. */
export class Exchange {
  readonly #controller = new AbortController();
  readonly #url: URL;
  readonly #idleTimeoutMs: number;
  readonly #signal: AbortSignal | undefined;
  readonly #abort = (): void => this.#controller.abort(this.#signal?.reason);

  constructor(url: URL, idleTimeoutMs: number, signal: AbortSignal | undefined) {
    signal?.throwIfAborted();
    this.#url = url;
    this.#idleTimeoutMs = idleTimeoutMs;
    this.#signal = signal;
    signal?.addEventListener('abort', this.#abort);
  }

  send(fetcher: typeof fetch, init: RequestInit): Promise<Response> {
    // A followed 301 would turn "create a run" into "list the runs".
    const { signal } = this.#controller;
    return this.#receive(fetcher(this.#url, { ...init, signal, redirect: 'manual' }));
  }

  async *readChunks(response: Response): AsyncGenerator<Uint8Array> {
    const reader: ReadableStreamDefaultReader<Uint8Array> | undefined = response.body?.getReader();
    if (!reader) return;
    let result = await this.#receive(reader.read());
    try {
      while (!result.done) {
        yield result.value;
        result = await this.#receive(reader.read());
      }
    } finally {
      if (!result.done) this.#controller.abort();
    }
  }

  async readText(response: Response): Promise<string> {
    const decoder = new TextDecoder();
    let text = '';
    for await (const chunk of this.readChunks(response)) {
      text += decoder.decode(chunk, { stream: true });
    }
    return text + decoder.decode();
  }

  close(): void {
    this.#signal?.removeEventListener('abort', this.#abort);
  }

  // The timer runs only while waiting for the server, so a slow consumer never causes a timeout.
  async #receive<Value>(pending: Promise<Value>): Promise<Value> {
    const timer = setTimeout(() => {
      this.#controller.abort(new Error(`no data received for ${this.#idleTimeoutMs / 1000} s`));
    }, this.#idleTimeoutMs);
    try {
      return await pending;
    } catch (cause) {
      this.#signal?.throwIfAborted();
      const message = `The connection to ${this.#url.origin} failed (${describeRootCause(cause)}).`;
      throw new ConnectionError(message, { cause });
    } finally {
      clearTimeout(timer);
    }
  }
}

// Node's fetch reports only "fetch failed", with the reason in `cause`.
function describeRootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const inner: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  return inner === undefined ? error.message : describeRootCause(inner);
}
