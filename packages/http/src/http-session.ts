import { hash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { sleep, systemClock } from '@mapmill/concurrency';
import { Cookies, mergeCookies } from './cookies.ts';
import type { Exchange } from './exchange.ts';
import { FetchError, toFetchError } from './fetch-error.ts';
import type { HostLimiter, Permit } from './host-limiter.ts';
import { applyRedirect, readRedirect, type Redirect, type RequestMessage } from './redirects.ts';
import {
  MAX_RETRY_AFTER_MS,
  RetryBudget,
  createLongPauseError,
  isRetryableStatus,
  parseRetryAfterMs,
} from './retries.ts';
import { getProxy } from './route.ts';
import type { RequestOptions, HttpResponse, SessionOptions } from './session-types.ts';
import { Transport } from './transport.ts';

/** One attempt at a request, including its redirects. */
interface Attempt {
  options: RequestOptions;
  sequence: number;
  retries: RetryBudget;
  redirects: Redirect[];
  hasAwaitedCookies?: true;
  lastHop?: Hop | undefined;
  /** Set by `retryIfTransient`. */
  retryDelayMs?: number | undefined;
}

interface Hop {
  url: URL;
  limiter: HostLimiter;
  permit: Permit;
  exchange: Exchange;
  /** The cookies that were sent from the jar. */
  cookies: string;
}

/** The HTTP client of one map: connections, cookies, redirects, retries and host limits. */
export class HttpSession {
  readonly #options: SessionOptions;
  readonly #closeController = new AbortController();
  readonly #transport: Transport;
  readonly #cookies = new Cookies();
  readonly #limiters = new Set<HostLimiter>();
  readonly #stoppedHosts = new Map<string, FetchError>();
  readonly #respondingOrigins = new Set<string>();
  #requestCount = 0;

  constructor(options: SessionOptions) {
    this.#options = options;
    setMaxListeners(0, this.signal);
    this.#transport = new Transport(options.route, options.clock, options.limiters.addressLimiter);
  }

  /** Aborted by `close`, with a `FetchError` of kind `closed`. */
  get signal(): AbortSignal {
    return this.#closeController.signal;
  }

  /** Whether a response has set a cookie. */
  get hasCookies(): boolean {
    return !this.#cookies.isEmpty;
  }

  /** Maps each `URL.host` whose `Retry-After` exceeded a minute to the error for its requests. */
  get stoppedHosts(): ReadonlyMap<string, FetchError> {
    return this.#stoppedHosts;
  }

  /**
   * Requests `url` and passes the response to `read`, whatever its status. `read` is called again
   * after a connection reset or `retryIfTransient`. Rejects with a `FetchError`.
   */
  async request<T>(
    url: URL,
    options: RequestOptions,
    read: (response: HttpResponse) => Promise<T>,
  ): Promise<T> {
    const retries = new RetryBudget(options);
    const sequence = this.#requestCount++;
    for (;;) {
      const attempt: Attempt = { options, sequence, retries, redirects: [] };
      try {
        return await read(await this.#followRedirects(url, attempt));
      } catch (error) {
        if (!(error instanceof FetchError)) throw error;
        this.signal.throwIfAborted();
        attempt.retryDelayMs ??= this.#recordFailure(error, attempt);
        error.afterRedirect = attempt.redirects.length > 0;
        if (attempt.retryDelayMs === undefined) {
          if (error.kind === 'proxy') this.#options.onProxyError(error);
          throw error;
        }
      } finally {
        attempt.lastHop?.exchange.discard();
      }
      await sleep(this.#options.clock ?? systemClock, attempt.retryDelayMs, this.signal);
    }
  }

  /** Closes every connection and fails every request. */
  close(): void {
    if (this.signal.aborted) return;
    const reason = new FetchError('closed', 'the map has ended');
    for (const limiter of this.#limiters) limiter.cancelRequests(this);
    this.#transport.close(reason);
    this.#closeController.abort(reason);
  }

  async #followRedirects(startUrl: URL, attempt: Attempt): Promise<HttpResponse> {
    let message: RequestMessage = attempt.options;
    for (let url = startUrl; ;) {
      const hop = await this.#sendHop(url, message, attempt);
      attempt.lastHop = hop;
      const response = await hop.exchange.response;
      this.#respondingOrigins.add(url.origin);
      const { statusCode: status = 0, headers } = response;
      if (isRetryableStatus(status)) this.#applyRetryAfter(hop, headers['retry-after']);
      else hop.permit.recordSuccess(status === 200 ? hop.exchange.latency : undefined);
      if (headers['set-cookie']) await this.#cookies.store(url, headers['set-cookie']);

      if ((status === 401 || status === 403) && (await this.#hasNewCookies(hop, attempt))) {
        hop.exchange.discard();
        continue;
      }
      const redirect = readRedirect(url, response, attempt.redirects.length);
      if (!redirect || attempt.options.shouldFollow?.(redirect) === false) {
        return toHttpResponse(hop, response, attempt);
      }
      hop.exchange.discard();
      attempt.redirects.push(redirect);
      message = applyRedirect(message, redirect);
      url = redirect.to;
    }
  }

  /** Waits for `cookiesReady`, so that the result does not depend on the order of responses. */
  async #hasNewCookies({ url, cookies, permit }: Hop, attempt: Attempt): Promise<boolean> {
    if (attempt.hasAwaitedCookies || !attempt.retries.isRepeatable) return false;
    attempt.hasAwaitedCookies = true;
    await pauseDownload(permit, attempt.options.cookiesReady);
    return (await this.#cookies.getHeader(url)) !== cookies;
  }

  async #sendHop(url: URL, message: RequestMessage, attempt: Attempt): Promise<Hop> {
    const { limiters, requestTimeoutMs, maxRequestsPerSecond = Infinity } = this.#options;
    const { beforeRequest, prefetchUntil } = attempt.options;
    attempt.lastHop = undefined;
    const crawlDelayMs = beforeRequest ? await beforeRequest(url) : 0;
    const error = this.#getBlockingError(url);
    if (error) throw error;

    const limiter = limiters.getLimiter(this.#getHostKey(url));
    this.#limiters.add(limiter);
    const permit = await limiter.acquire({
      owner: this,
      sequence: attempt.sequence,
      prefetchUntil,
      crawlDelayMs,
      rateOwner: this.#options.rateOwner,
      ownerIntervalMs: 1000 / maxRequestsPerSecond,
    });
    const cookies = this.#cookies.isEmpty ? '' : await this.#cookies.getHeader(url);
    const lateError = this.#getBlockingError(url);
    if (lateError || !permit) {
      limiter.cancelRequests(this);
      permit?.release();
      throw lateError ?? new FetchError('closed', 'the request was cancelled');
    }

    const exchange = this.#transport.send(url, {
      method: message.method,
      headers: this.#buildHeaders(url, message, attempt, cookies),
      body: message.body,
      timeoutMs: requestTimeoutMs,
      onEnd(status) {
        limiters.activeRequestCount -= 1;
        // The limiter must record a failure before it grants the next permit.
        if (status === undefined || isRetryableStatus(status)) setImmediate(() => permit.release());
        else permit.release();
      },
    });
    limiters.activeRequestCount += 1;
    return { url, limiter, permit, exchange, cookies };
  }

  #getHostKey(url: URL): string {
    try {
      return `${url.host} ${getProxy(this.#options.route, url)?.host ?? ''}`;
    } catch (error) {
      throw toFetchError(error);
    }
  }

  /** Equal for maps that the host cannot distinguish. Hashed, because it covers credentials. */
  #getVisitorKey(url: URL): string {
    const { route, getHeaders } = this.#options;
    const visitor = [this.#getHostKey(url), getProxy(route, url), getHeaders(url, false)];
    return hash('sha256', JSON.stringify(visitor));
  }

  #getBlockingError(url: URL): FetchError | undefined {
    if (this.signal.aborted) return this.signal.reason as FetchError;
    const { limiters } = this.#options;
    if (limiters.hasLongPauses && !this.#stoppedHosts.has(url.host)) {
      const pauseMs = limiters.getLongPauseMs(this.#getVisitorKey(url));
      if (pauseMs) this.#stoppedHosts.set(url.host, createLongPauseError(url, pauseMs));
    }
    return this.#stoppedHosts.get(url.host);
  }

  /** Applies to the host even if this request is not retried. */
  #applyRetryAfter({ url, limiter }: Hop, header: string | undefined): void {
    const { limiters } = this.#options;
    const pauseMs = parseRetryAfterMs(header);
    if (!pauseMs) return;
    if (pauseMs <= MAX_RETRY_AFTER_MS) return limiters.pause(this.#getHostKey(url), pauseMs);
    this.#stoppedHosts.set(url.host, createLongPauseError(url, pauseMs));
    limiters.pause(this.#getVisitorKey(url), pauseMs);
    limiter.cancelRequests(this);
  }

  #buildHeaders(url: URL, message: RequestMessage, attempt: Attempt, jarCookies: string) {
    const isDowngraded = attempt.redirects.some(
      ({ from, to }) => from.protocol === 'https:' && to.protocol === 'http:',
    );
    const headers: Record<string, string> = {
      accept: attempt.options.accept,
      // A Brotli decoder needs up to 16 MB for each download, and gzip 32 kB.
      'accept-encoding': 'gzip',
    };
    for (const [name, value] of Object.entries(message.headers ?? {})) {
      headers[name.toLowerCase()] = value;
    }
    const sessionHeaders = this.#options.getHeaders(url, isDowngraded);
    const cookie = mergeCookies(mergeCookies(sessionHeaders.cookie, jarCookies), headers.cookie);
    return Object.assign(headers, sessionHeaders, cookie && { cookie });
  }

  /** Reports `error` to the host limiter. Returns the retry delay, or undefined to give up. */
  #recordFailure(error: FetchError, { lastHop: hop, retries }: Attempt): number | undefined {
    if (!hop) return undefined;
    // An origin that refuses a connection after it has responded is overloaded.
    const isOverloaded =
      (error.kind === 'unreachable' || error.kind === 'proxy') &&
      this.#respondingOrigins.has(hop.url.origin);
    const isTransient = error.kind === 'reset' || isOverloaded;
    if (isTransient || error.kind === 'timeout') hop.permit.recordRejection();
    return isTransient ? retries.consumeRetry(hop.limiter.successCount) : undefined;
  }
}

async function pauseDownload(permit: Permit, resumed: Promise<unknown> | undefined): Promise<void> {
  permit.setPaused(true);
  await resumed;
  permit.setPaused(false);
}

function toHttpResponse(hop: Hop, response: IncomingMessage, attempt: Attempt): HttpResponse {
  const { url, limiter, permit, exchange } = hop;
  const { statusCode: status = 0, headers, rawHeaders } = response;
  return {
    url,
    status,
    headers,
    rawHeaders,
    redirects: attempt.redirects,
    read: () => exchange.read(),
    pauseUntil: (resumed) => pauseDownload(permit, resumed),
    retryIfTransient() {
      if (!isRetryableStatus(status)) return;
      if (status !== 500) permit.recordRejection();
      // Repeated failures of one page do not indicate overload.
      else if (attempt.retries.isFirstAttempt) permit.recordServerError();
      const retryAfterMs = parseRetryAfterMs(headers['retry-after']);
      const delayMs = attempt.retries.consumeRetry(limiter.successCount, status, retryAfterMs);
      if (delayMs === undefined) return;
      attempt.retryDelayMs = delayMs;
      if (status === 429 && retryAfterMs === undefined) limiter.pause(delayMs);
      throw new FetchError('reset', `it returned HTTP ${status}`);
    },
  };
}
