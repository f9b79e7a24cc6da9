import type { IncomingHttpHeaders } from 'node:http';
import type { Clock } from '@mapmill/concurrency';
import type { FetchError } from './fetch-error.ts';
import type { HostLimiters } from './limiter-registry.ts';
import type { Redirect } from './redirects.ts';
import type { Route } from './route.ts';

export interface SessionOptions {
  route: Route;
  limiters: HostLimiters;
  requestTimeoutMs: number;
  /** The maximum rate of this session's requests to each host, including redirects and retries. */
  maxRequestsPerSecond?: number | undefined;
  /** Sessions with the same `rateOwner` count towards one `maxRequestsPerSecond`. */
  rateOwner?: object | undefined;
  /** Times timeouts and retry delays. Rate limits and pauses use the clock of `limiters`. */
  clock?: Clock | undefined;
  /** Returns one hop's headers, with lower-case names. `isDowngraded`: a redirect has left https. */
  getHeaders: (url: URL, isDowngraded: boolean) => Record<string, string>;
  /** Called when the proxy is unreachable or rejects its credentials. */
  onProxyError: (error: FetchError) => void;
}

export interface RequestOptions {
  accept: string;
  /** In upper case. The default is GET. Only GET, HEAD and OPTIONS requests are retried. */
  method?: string | undefined;
  /**
   * Additional headers. `getHeaders` overrides them, except for cookies, which are merged by name.
   * `authorization` and `cookie` are dropped after a redirect to another origin.
   */
  headers?: Record<string, string> | undefined;
  body?: Buffer | undefined;
  maxRetries?: number | undefined;
  /** Marks a prefetch, which has low priority until this promise resolves. */
  prefetchUntil?: Promise<void> | undefined;
  /** After HTTP 401 or 403 the request waits for this, and is repeated if the cookies changed. */
  cookiesReady?: Promise<unknown> | undefined;
  /** Whether to follow a redirect (the default). Otherwise the redirect is the response. */
  shouldFollow?: ((redirect: Redirect) => boolean) | undefined;
  /** Called before each hop. Returns the host's `Crawl-delay` in ms, or throws to forbid the hop. */
  beforeRequest?: ((url: URL) => Promise<number>) | undefined;
}

/** The final response after redirects. It is valid until its reader returns. */
export interface HttpResponse {
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  /** Alternating names and values, decoded as Latin-1. Absent if the source is not HTTP. */
  rawHeaders?: string[];
  redirects: Redirect[];
  /** Returns the next undecoded chunk, or undefined at the end. Rejects with a `FetchError`. */
  read(): Promise<Buffer | undefined>;
  /** Throws to start another attempt, if the status is retryable and retries remain. */
  retryIfTransient(): void;
  /** Waits for `resumed`. Meanwhile the host limiter counts this download as paused. */
  pauseUntil(resumed: Promise<void>): Promise<void>;
}
