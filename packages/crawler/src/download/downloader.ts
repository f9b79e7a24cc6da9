import type { Clock } from '@mapmill/concurrency';
import { MapmillError } from '@mapmill/contracts';
import { HttpSession, type HttpResponse, type Route } from '@mapmill/http';
import type { MapJob } from '../model/map-job.ts';
import type { Budget } from '../state/budget.ts';
import type { BrowserOptions } from './browser/browser-options.ts';
import { readLocalFile } from './local-file.ts';
import type { DownloadLog } from './log/download-log.ts';
import type { LoggedRequestOptions, LoggedSession } from './log/logged-session.ts';
import { getRequestHeaders, getUserAgent } from './request-headers.ts';
import { fetchRobotsFile, type RobotsFile } from './robots-file.ts';
import { RobotsPolicy } from './robots-policy.ts';

/** How a map reaches sites, and what it shares with the other maps of its client. */
export interface Network {
  route: Route;
  browser: BrowserOptions;
  budget: Budget;
  clock: Clock;
  /** Set under `checkpoint` or `revalidate`. */
  log?: DownloadLog | undefined;
}

export interface DownloadOptions extends Omit<
  LoggedRequestOptions,
  'beforeRequest' | 'cookiesReady'
> {
  /** A request that gets 401 or 403 waits for this one's response, and retries with its cookies. */
  setsCookies?: boolean;
}

type ResponseReader<T> = (response: HttpResponse) => Promise<T>;

/** A request whose response is paused until `request` supplies a reader for it. */
interface PendingResponse {
  setReader: (read: ResponseReader<unknown>) => void;
  result: Promise<unknown>;
}

/** Sends every request of a map, with its headers, its cookies and the rules of robots.txt. */
export class Downloader {
  readonly job: MapJob;
  readonly network: Network;
  /** Set under `respectRobotsTxt`. */
  readonly policy: RobotsPolicy | undefined;
  /** Like `policy`. Its issues are not reported, because most concern the hosts of trackers. */
  readonly browserPolicy: RobotsPolicy | undefined;
  readonly #session: HttpSession;
  /** `#session`, behind `network.log` if there is one. */
  readonly #sender: Pick<LoggedSession, 'request'>;
  readonly #robotsFiles = new Map<string, Promise<RobotsFile>>();
  readonly #pending = new Map<string, PendingResponse>();
  #cookiesReady: Promise<unknown> | undefined;

  /** `onProxyError` receives the error with which the map must fail. */
  constructor(job: MapJob, network: Network, seed: URL, onProxyError: (error: Error) => void) {
    const { requestTimeout, respectRobotsTxt, maxRequestsPerSecond } = job.options;
    this.job = job;
    this.network = network;
    this.#session = new HttpSession({
      route: network.route,
      limiters: network.budget.limiters,
      clock: network.clock,
      requestTimeoutMs: requestTimeout,
      maxRequestsPerSecond,
      // A run has one `Network`, but may have several downloaders for one host.
      rateOwner: network,
      getHeaders: (url, isDowngraded) => getRequestHeaders(job, url, isDowngraded),
      onProxyError: ({ message }) =>
        onProxyError(new MapmillError('PROXY_UNAVAILABLE', `${message}.`)),
    });
    this.#sender = network.log?.wrapSession(this.#session) ?? this.#session;
    const createPolicy = () =>
      new RobotsPolicy(getUserAgent(job), seed, (url) => this.getRobotsFile(url));
    this.policy = respectRobotsTxt ? createPolicy() : undefined;
    this.browserPolicy = respectRobotsTxt ? createPolicy() : undefined;
  }

  /** Aborted by `close`. */
  get signal(): AbortSignal {
    return this.#session.signal;
  }

  /** Whether a response has set a cookie. */
  get hasCookies(): boolean {
    return this.#session.hasCookies;
  }

  /** GETs `url` and calls `read` once for each attempt. Rejects with a `FetchError`. */
  request<T>(url: URL, options: DownloadOptions, read: ResponseReader<T>): Promise<T> {
    if (url.protocol === 'file:') return readLocalFile(url, this.job.seed.url, read);
    const pending = this.#pending.get(url.href);
    if (!pending) return this.#send(url, options, read);
    this.#pending.delete(url.href);
    pending.setReader(read);
    return pending.result as Promise<T>;
  }

  /** Starts the request that a later `request` for `url` will read. */
  prefetch(url: URL, options: DownloadOptions): void {
    if (this.#pending.has(url.href)) return;
    const reader = Promise.withResolvers<ResponseReader<unknown>>();
    const result = this.#send(url, options, (response) => readWhenReady(response, reader.promise));
    result.catch(() => {});
    this.#pending.set(url.href, { setReader: reader.resolve, result });
  }

  /**
   * Like `request`. If `shouldRetain` accepts the result of `inspect`, the response stays open, and
   * a later `request` for `url` reads it from its start.
   */
  peek<T>(
    url: URL,
    options: DownloadOptions,
    inspect: ResponseReader<T>,
    shouldRetain: (value: T) => boolean,
  ): Promise<T> {
    const inspected = Promise.withResolvers<T>();
    const reader = Promise.withResolvers<ResponseReader<unknown>>();
    let isRetained = false;
    const result: Promise<unknown> = this.#send(url, options, async (response) => {
      if (isRetained) return readWhenReady(response, reader.promise);
      const [first, second] = teeResponse(response);
      const value = await inspect(first);
      isRetained = shouldRetain(value) && !this.#pending.has(url.href);
      if (isRetained) this.#pending.set(url.href, { setReader: reader.resolve, result });
      inspected.resolve(value);
      return isRetained ? readWhenReady(second, reader.promise) : undefined;
    });
    result.catch(inspected.reject);
    return inspected.promise;
  }

  /** Frees the connections of the prefetched and retained responses that were never read. */
  dropPendingResponses(): void {
    for (const { setReader } of this.#pending.values()) setReader(async () => {});
    this.#pending.clear();
  }

  /** The robots.txt of `url`'s origin, which is fetched once. */
  getRobotsFile(url: URL): Promise<RobotsFile> {
    return this.#robotsFiles.getOrInsertComputed(url.origin, () => {
      // Under a policy the seed page waits for robots.txt, so the reverse would be a deadlock.
      const file = fetchRobotsFile(this.#sender, url, this.policy ? undefined : this.#cookiesReady);
      if (this.#robotsFiles.size === 0)
        this.#cookiesReady = Promise.all([this.#cookiesReady, file]);
      return file;
    });
  }

  /** Sends a request of a rendered page. It is not logged, because the page's record is. */
  requestForBrowser<T>(url: URL, options: DownloadOptions, read: ResponseReader<T>): Promise<T> {
    const beforeRequest = this.browserPolicy?.beforeRequest;
    // `#sender` restores the session's cookies after a replay.
    return this.#sender.request(url, { ...options, beforeRequest, onResponse() {} }, read);
  }

  /** Fails every current and future request. Data that has already arrived can still be read. */
  close(): void {
    this.#session.close();
  }

  #send<T>(url: URL, options: DownloadOptions, read: ResponseReader<T>): Promise<T> {
    const hooks = { beforeRequest: this.policy?.beforeRequest, cookiesReady: this.#cookiesReady };
    if (!options.setsCookies) return this.#sender.request(url, { ...options, ...hooks }, read);

    const responded = Promise.withResolvers<void>();
    this.#cookiesReady = Promise.all([this.#cookiesReady, responded.promise]);
    const result = this.#sender.request(url, { ...options, ...hooks }, (response) => {
      responded.resolve();
      return read(response);
    });
    return result.finally(responded.resolve);
  }
}

async function readWhenReady<T>(
  response: HttpResponse,
  reader: Promise<ResponseReader<T>>,
): Promise<T> {
  await response.pauseUntil(reader.then(() => {}));
  return (await reader)(response);
}

/** Two views of `response`. The second repeats what the first has read, and then continues. */
function teeResponse(response: HttpResponse): [HttpResponse, HttpResponse] {
  const reads: ReturnType<HttpResponse['read']>[] = [];
  const createView = (read: HttpResponse['read']): HttpResponse =>
    Object.assign(Object.create(response) as HttpResponse, {
      read,
      retryIfTransient: () => response.retryIfTransient(),
      pauseUntil: (resumed: Promise<void>) => response.pauseUntil(resumed),
    });
  return [
    createView(() => reads[reads.push(response.read()) - 1]!),
    createView(() => reads.shift() ?? response.read()),
  ];
}
