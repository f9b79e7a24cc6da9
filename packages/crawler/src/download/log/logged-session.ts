import {
  FetchError,
  isRetryableStatus,
  type HttpResponse,
  type HttpSession,
  type RequestOptions,
} from '@mapmill/http';
import type { LogAccess } from './log-access.ts';
import type { LogEntry } from './log-reader.ts';
import {
  replayResponse,
  ResponseRecorder,
  serializeRedirects,
  type StoredResponse,
} from './stored-response.ts';
import { confirmsStored, isConditionResponse, NOT_MODIFIED } from './validators.ts';

/** The first responses of a map are those of the seed and robots.txt, which start a session. */
const MAX_COOKIE_REQUESTS = 3;
/** Like retryable statuses, these may not recur in the next attempt: bot checks use 401 and 403. */
const UNLOGGED_STATUSES = new Set([NOT_MODIFIED, 401, 403]);

type ResponseReader<T> = (response: HttpResponse) => Promise<T>;

export interface LoggedRequestOptions extends RequestOptions {
  /** Set if the caller logs the parsed result, so that the response itself is not logged. */
  onResponse?: ((response: HttpResponse) => void) | undefined;
}

/** Puts a `DownloadLog` in front of an `HttpSession`. */
export class LoggedSession {
  readonly #log: LogAccess;
  readonly #session: HttpSession;
  /** Repeat the replayed requests that set cookies, because cookies are not logged. */
  readonly #cookieRequests: (() => Promise<void>)[] = [];
  #cookieRequestCount = 0;
  #cookiesRestored: Promise<unknown> | undefined;

  constructor(log: LogAccess, session: HttpSession) {
    this.#log = log;
    this.#session = session;
  }

  /** Like `HttpSession.request`. */
  async request<T>(url: URL, options: LoggedRequestOptions, read: ResponseReader<T>): Promise<T> {
    const { onResponse } = options;
    if (onResponse) {
      return this.#send(url, options, (response) => {
        onResponse(response);
        return read(response);
      });
    }
    const key = `${options.accept} ${url.href}`;
    const logged = this.#log.resumed.getEntry<StoredResponse>(key);
    const result =
      (logged && (await this.#replay(url, options, logged, read))) ??
      (await this.#revalidate(key, url, options, read));
    if (result) return result.value;
    return this.#send(url, options, (response) => this.#record(key, response, read));
  }

  async #replay<T>(
    url: URL,
    options: RequestOptions,
    { value: stored, body }: LogEntry<StoredResponse>,
    read: ResponseReader<T>,
  ): Promise<{ value: T } | undefined> {
    const { beforeRequest, accept } = options;
    const hops = [url, ...stored.redirects.map(({ to }) => new URL(to))];
    if (beforeRequest) for (const hop of hops) await beforeRequest(hop);
    this.#session.signal.throwIfAborted();
    if (stored.setsCookies && this.#cookieRequestCount++ < MAX_COOKIE_REQUESTS) {
      // The robots.txt of any other host would wait for `#cookiesRestored`, which is a deadlock.
      const shouldFollow = ({ to }: { to: URL }) => hops.some(({ host }) => host === to.host);
      this.#cookieRequests.push(() =>
        this.#session
          .request(url, { accept, beforeRequest, shouldFollow }, async (response) =>
            response.retryIfTransient(),
          )
          .catch((error: unknown) => {
            if (!(error instanceof FetchError)) throw error;
          }),
      );
    }
    return replayResponse(stored, body, read);
  }

  /** Returns undefined if an unconditional request is needed. */
  async #revalidate<T>(
    key: string,
    url: URL,
    options: RequestOptions,
    read: ResponseReader<T>,
  ): Promise<{ value: T } | undefined> {
    const previous = this.#log.previous.getEntry<StoredResponse>(key);
    const validators = previous?.value.validators;
    if (!validators) return undefined;
    const headers = { ...options.headers, ...validators.conditions };
    return this.#send(url, { ...options, headers }, async (response) => {
      if (!isConditionResponse(response)) return { value: await this.#record(key, response, read) };
      // The validators of one URL mean nothing at another redirect target.
      if (response.url.href !== previous.value.url || !confirmsStored(response, validators)) {
        return undefined;
      }
      const stored = { ...previous.value, redirects: serializeRedirects(response) };
      return replayResponse(this.#write(key, response, stored, previous.body), previous.body, read);
    });
  }

  async #record<T>(key: string, response: HttpResponse, read: ResponseReader<T>): Promise<T> {
    const { status } = response;
    if (!this.#log.writer || isRetryableStatus(status) || UNLOGGED_STATUSES.has(status)) {
      return read(response);
    }
    const recorder = new ResponseRecorder(response, (stored, body) => {
      this.#write(key, response, stored, body);
    });
    const value = await read(recorder.response);
    await recorder.finish();
    return value;
  }

  #write(
    key: string,
    { headers, redirects }: HttpResponse,
    fields: Omit<StoredResponse, 'setsCookies'>,
    body: Buffer[],
  ): StoredResponse {
    const setsCookies =
      'set-cookie' in headers || (redirects.length > 0 && this.#session.hasCookies);
    const stored = { ...fields, setsCookies };
    this.#log.writer?.write(key, Buffer.from(JSON.stringify(stored)), body);
    return stored;
  }

  async #send<T>(url: URL, options: RequestOptions, read: ResponseReader<T>): Promise<T> {
    for (const request of this.#cookieRequests.splice(0)) {
      this.#cookiesRestored = Promise.resolve(this.#cookiesRestored).then(request);
    }
    await this.#cookiesRestored;
    await this.#log.writer?.waitForCapacity(this.#session.signal);
    return this.#session.request(url, options, read);
  }
}
