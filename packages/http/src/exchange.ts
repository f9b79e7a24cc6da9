import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Clock } from '@mapmill/concurrency';
import got, { Options, type Method, type Request } from 'got';
import { detectProxyRejection, type DialContext } from './dial.ts';
import { FetchError, isParseError, toFetchError } from './fetch-error.ts';
import type { GuardedAgent } from './guarded-agent.ts';
import { RequestTimer, startStopwatch, type Latency } from './request-timer.ts';
import { isSafeMethod } from './retries.ts';
import type { Route } from './route.ts';

const READ_AHEAD_BYTES = 256 * 1024;

let sharedOptions: Options | undefined;

/**
 * got copies an `Options` instance without validating it again, so all requests reuse one.
 * `HttpSession` follows redirects and retries, because each hop needs a host limiter permit.
 */
function getGotOptions(): Options {
  sharedOptions ??= Object.assign(
    new Options({ followRedirect: false, throwHttpErrors: false, decompress: false }),
    { isStream: true, strictContentLength: false },
  );
  return sharedOptions;
}

export interface ExchangeOptions {
  /** In upper case. The default is GET. */
  method?: string | undefined;
  headers: Record<string, string>;
  body?: Buffer | undefined;
  timeoutMs: number;
  /** Called once, when the connection is released. `status` is set if the response is complete. */
  onEnd?: (status: number | undefined) => void;
}

export interface ExchangeContext {
  agent: GuardedAgent;
  route: Route;
  clock: Clock;
}

/** One got request and its response, without redirects, retries or decompression. */
export class Exchange {
  /** The time from sending the request to receiving the response head. */
  latency: Latency | undefined;
  readonly #url: URL;
  readonly #options: ExchangeOptions;
  readonly #context: ExchangeContext;
  readonly #timer: RequestTimer;
  readonly #head = Promise.withResolvers<IncomingMessage>();
  readonly #chunks: Buffer[] = [];
  #bufferedBytes = 0;
  #stream: Request | undefined;
  #dialController: AbortController | undefined;
  #outcome: FetchError | 'complete' | undefined;
  #wakeReader: (() => void) | undefined;

  constructor(url: URL, options: ExchangeOptions, context: ExchangeContext) {
    this.#url = url;
    this.#options = options;
    this.#context = context;
    this.#timer = new RequestTimer(context.clock, options.timeoutMs, () =>
      this.abort(new FetchError('timeout', `the request timed out after ${options.timeoutMs} ms`)),
    );
    this.#timer.resume();
  }

  /** Resolves when the status and headers have arrived. */
  get response(): Promise<IncomingMessage> {
    return this.#head.promise;
  }

  /** Sends the request. With `isResend` it uses a new connection and is not sent again. */
  send(isResend = false): void {
    if (this.#outcome) return;
    const { agent, clock } = this.#context;
    const { method = 'GET', headers, body } = this.#options;
    const url = this.#url;
    let request: ClientRequest | undefined;
    let measureLatency: (() => Latency) | undefined;

    const options = getGotOptions();
    options.method = method as Method;
    options.headers = headers;
    options.body = method === 'GET' || method === 'HEAD' ? undefined : (body ?? '');
    options.request = (_url, native) => {
      const createDialContext = () => this.#createDialContext();
      request = agent.createRequest(
        url,
        { method, headers: native.headers as OutgoingHttpHeaders, createDialContext },
        isResend,
      );
      request.once('socket', () => (measureLatency = startStopwatch(clock)));
      // got listens for `upgrade`, so Node neither closes the socket nor reports an error.
      request.once('upgrade', (_response, socket) => {
        socket.destroy();
        this.abort(new FetchError('reset', 'it switched protocols (HTTP 101)'));
      });
      // got ignores a reset after the head, and reports a body without a length as complete.
      return request.on('error', (error) => {
        if (stream.response?.complete === false) this.abort(toFetchError(error));
      });
    };
    // got would send the credentials of `url.href` as an Authorization header.
    options.url = url.origin + url.pathname + url.search;
    const stream = got(undefined, undefined, options) as unknown as Request;
    this.#stream = stream;

    stream.once('response', (response: IncomingMessage) => {
      this.latency = measureLatency?.();
      this.#receive(stream, response);
    });
    stream.on('error', (gotError: Error) => {
      // Bytes that follow a complete response are a parse error, but the response is valid.
      if (stream.response?.complete) return this.#end('complete');
      const error = gotError.cause instanceof Error ? gotError.cause : gotError;
      // A server may close an idle connection at any time, and some proxies do after each response.
      const canResend = isParseError(error) ? isSafeMethod(method) : request?.reusedSocket;
      if (isParseError(error) && !stream.response) agent.repairsHeads = true;
      if (canResend && !isResend && !stream.response) this.send(true);
      else this.abort(toFetchError(error));
    });
  }

  /** Returns the next chunk, or undefined at the end. Throws only after the last received chunk. */
  async read(): Promise<Buffer | undefined> {
    while (this.#chunks.length === 0) {
      if (this.#outcome === 'complete') return undefined;
      if (this.#outcome) throw this.#outcome;
      this.#timer.resume();
      await new Promise<void>((resolve) => (this.#wakeReader = resolve));
    }
    const chunk = this.#chunks.shift();
    this.#bufferedBytes -= chunk?.length ?? 0;
    if (this.#bufferedBytes < READ_AHEAD_BYTES && !this.#outcome) this.#stream?.resume();
    return chunk;
  }

  /** Returns the complete body. Throws if it exceeds `maxBytes`. */
  async readAll(maxBytes: number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let byteCount = 0;
    for (let chunk = await this.read(); chunk; chunk = await this.read()) {
      byteCount += chunk.length;
      if (byteCount > maxBytes) throw new FetchError('closed', `it exceeds ${maxBytes} bytes`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  abort(reason: FetchError): void {
    if (this.#outcome) return;
    this.#head.reject(reason);
    this.#end(reason);
    this.#dialController?.abort(reason);
    this.#stream?.destroy();
  }

  /** Drops the rest of the body. One that has already arrived keeps its connection reusable. */
  discard(): void {
    if (this.#outcome) return;
    setImmediate(() => {
      if (!this.#outcome) this.abort(new FetchError('closed', 'the response was discarded'));
    });
  }

  /** Waits for a local resource. The wait does not count towards `timeoutMs`. */
  readonly waitUntimed = async (available: Promise<void>): Promise<void> => {
    this.#timer.pause();
    await available;
    if (!this.#outcome) this.#timer.resume();
  };

  #createDialContext(): DialContext {
    const { signal } = (this.#dialController = new AbortController());
    return { ...this.#context, signal, waitUntimed: this.waitUntimed };
  }

  #receive(stream: Request, response: IncomingMessage): void {
    const proxy = this.#context.agent.forwardingProxy;
    const rejection = proxy && detectProxyRejection(proxy, response);
    if (rejection) return this.abort(toFetchError(rejection));
    this.#timer.pause();
    this.#dialController = undefined;
    stream.on('data', (chunk: Buffer) => {
      this.#timer.pause();
      this.#chunks.push(chunk);
      this.#bufferedBytes += chunk.length;
      if (this.#bufferedBytes >= READ_AHEAD_BYTES) stream.pause();
      this.#wakeReader?.();
    });
    stream.once('end', () => this.#end('complete'));
    this.#head.resolve(response);
  }

  #end(outcome: FetchError | 'complete'): void {
    if (this.#outcome) return;
    this.#outcome = outcome;
    this.#timer.stop();
    const stream = this.#stream;
    if (stream?.response && !stream.readableEnded) {
      // A failed stream does not emit its buffer, and callers need the bytes before a reset.
      for (const source of [stream.removeAllListeners('data'), stream.response]) {
        for (let chunk; (chunk = source.read() as Buffer | null);) this.#chunks.push(chunk);
      }
    }
    this.#options.onEnd?.(outcome === 'complete' ? stream?.response?.statusCode : undefined);
    this.#wakeReader?.();
  }
}
