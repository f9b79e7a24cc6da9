import { MapmillError } from '@mapmill/contracts';
import { ApiError, createApiError, parseJson } from './errors.ts';
import { Exchange } from './exchange.ts';
import { isPossiblyProcessed, getRetryDelayMs, sleep } from './retries.ts';

export interface MapmillClientOptions {
  /** The server's URL, such as `http://127.0.0.1:3000`. */
  baseUrl: string | URL;
  /** Without one, a browser sends the cookie that `session.signIn` set. */
  apiKey?: string | undefined;
  /** Additional headers. A function is called before each request. */
  headers?: Record<string, string> | (() => Record<string, string>) | undefined;
  /** The maximum number of retries after transient errors. Default 6, over about 16 s. */
  maxRetries?: number | undefined;
  /** The idle timeout, which does not limit a download's total duration. Default 60,000. */
  requestTimeoutMs?: number | undefined;
  fetch?: typeof fetch | undefined;
}

export interface CallOptions {
  /** Aborts the call, which rejects with the signal's reason. Work on the server continues. */
  signal?: AbortSignal | undefined;
}

export interface CreateOptions extends CallOptions {
  /** Pass your own to make the call safe to repeat from another process. */
  idempotencyKey?: string | undefined;
}

export interface ApiRequest extends CreateOptions {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Under `/api/v1`, unless `unversioned`. */
  path: string;
  unversioned?: boolean;
  query?: Record<string, string | number | boolean | readonly string[] | undefined>;
  body?: unknown;
  /** The duration of a long poll, which is added to the idle timeout. */
  longPollMs?: number;
  /** The request is not idempotent, so it is retried only after the server has rejected it. */
  nonIdempotent?: boolean;
  /** Overrides the client's setting. */
  maxRetries?: number;
  /** The body may differ from one request to the next, so a download cannot be resumed. */
  mutable?: boolean;
}

/** Sends requests, and retries them after transient errors. */
export class Transport {
  readonly #options: MapmillClientOptions;
  readonly #serverUrl: string;
  readonly #apiKey: string | undefined;

  constructor(options: MapmillClientOptions) {
    this.#options = options;
    this.#serverUrl = parseBaseUrl(String(options.baseUrl));
    this.#apiKey = options.apiKey?.trim();
    // Otherwise fetch would throw an error whose message contains the key.
    if (/[^ -~]/.test(this.#apiKey ?? '')) {
      throw new MapmillError('INVALID_ATTRIBUTES', 'The API key must be one line of ASCII text.');
    }
  }

  async requestJson<Body>(request: ApiRequest): Promise<Body> {
    const body = await this.#sendWithRetries(request);
    // Responses are not validated, because that would add zod to every bundle.
    return body as Body;
  }

  /** A POST that carries one idempotency key through all its attempts. */
  create<Body>(path: string, body: unknown, options: CreateOptions): Promise<Body> {
    const { signal, idempotencyKey = generateIdempotencyKey() } = options;
    return this.requestJson({ method: 'POST', path, body, signal, idempotencyKey });
  }

  /** Streams a file. If the download cannot be completed, the body stream fails. */
  async download(request: ApiRequest): Promise<Response> {
    const chunks = this.#downloadChunks(request);
    // Read ahead, so that an error status rejects this call and not the stream.
    const first = await chunks.next();
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => enqueue(controller, first),
      pull: async (controller) => enqueue(controller, await chunks.next()),
      async cancel() {
        await chunks.return(undefined);
      },
    });
    return new Response(body);
  }

  /**
   * Yields each byte of a body once. After an interruption, repeats the request and skips the
   * delivered bytes.
   */
  async *#downloadChunks(request: ApiRequest): AsyncGenerator<Uint8Array> {
    let deliveredBytes = 0;
    for (let retries = 0; ; retries++) {
      const exchange = this.#createExchange(request);
      try {
        let receivedBytes = 0;
        for await (const chunk of exchange.readChunks(await this.#open(exchange, request))) {
          const undelivered = chunk.subarray(deliveredBytes - receivedBytes);
          receivedBytes += chunk.length;
          if (undelivered.length === 0) continue;
          deliveredBytes = receivedBytes;
          yield undelivered;
        }
        return;
      } catch (error) {
        if (request.mutable && deliveredBytes > 0) throw error;
        await this.#waitForRetryOrThrow(error, retries, request);
      } finally {
        exchange.close();
      }
    }
  }

  async #sendWithRetries(request: ApiRequest): Promise<object> {
    let mayHaveSucceeded = false;
    for (let retries = 0; ; retries++) {
      const exchange = this.#createExchange(request);
      try {
        const response = await this.#open(exchange, request);
        const text = await exchange.readText(response);
        const body = parseJson(text);
        if (typeof body === 'object' && body !== null) return body;
        throw createApiError(response, text);
      } catch (error) {
        // A previous attempt, whose response was lost, deleted the resource.
        const isNotFound = error instanceof ApiError && error.code.endsWith('_NOT_FOUND');
        if (request.method === 'DELETE' && mayHaveSucceeded && isNotFound) return { success: true };
        mayHaveSucceeded ||= isPossiblyProcessed(error);
        if (mayHaveSucceeded && request.nonIdempotent) throw error;
        await this.#waitForRetryOrThrow(error, retries, request);
      } finally {
        exchange.close();
      }
    }
  }

  #createExchange({ path, unversioned, query = {}, longPollMs = 0, signal }: ApiRequest): Exchange {
    const url = new URL(this.#serverUrl + (unversioned ? '' : '/api/v1') + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return new Exchange(url, (this.#options.requestTimeoutMs ?? 60_000) + longPollMs, signal);
  }

  async #open(exchange: Exchange, request: ApiRequest): Promise<Response> {
    const extraHeaders = this.#options.headers;
    const headers = new Headers(typeof extraHeaders === 'function' ? extraHeaders() : extraHeaders);
    if (this.#apiKey) headers.set('authorization', `Bearer ${this.#apiKey}`);
    if (request.idempotencyKey !== undefined)
      headers.set('idempotency-key', request.idempotencyKey);
    if (request.body !== undefined) headers.set('content-type', 'application/json');

    const init = { method: request.method, headers, body: JSON.stringify(request.body) };
    const response = await exchange.send(this.#options.fetch ?? fetch, init);
    if (!response.ok) throw createApiError(response, await exchange.readText(response));
    return response;
  }

  async #waitForRetryOrThrow(error: unknown, retries: number, request: ApiRequest): Promise<void> {
    const delayMs = getRetryDelayMs(error, retries);
    const maxRetries = request.maxRetries ?? this.#options.maxRetries ?? 6;
    if (delayMs === undefined || retries >= maxRetries) throw error;
    await sleep(delayMs, request.signal);
  }
}

/** Validates `id` as one path segment. An empty id or a dot segment would select the collection. */
export function toPathSegment(id: string): string {
  if (typeof id === 'string' && /^[\w-]+$/.test(id)) return id;
  throw new MapmillError('INVALID_ATTRIBUTES', `${JSON.stringify(id)} is not a valid id.`);
}

function enqueue(
  controller: ReadableStreamDefaultController<Uint8Array>,
  next: IteratorResult<Uint8Array>,
): void {
  if (next.done) controller.close();
  else controller.enqueue(next.value);
}

function parseBaseUrl(baseUrl: string): string {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new MapmillError(
      'INVALID_ATTRIBUTES',
      "The server's base URL must be an http or https URL without credentials, such as http://127.0.0.1:3000.",
    );
  }
  return `${url.origin}${url.pathname.replace(/(?:\/api\/v1)?\/*$/, '')}`;
}

// crypto.randomUUID is missing from pages served over plain http.
function generateIdempotencyKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
