import { isIP } from 'node:net';
import { systemClock } from '@mapmill/concurrency';
import { stripBrackets } from './address-guard.ts';
import { AddressLimiter } from './address-limiter.ts';
import { Exchange, type ExchangeOptions } from './exchange.ts';
import { toFetchError, type FetchError } from './fetch-error.ts';
import { GuardedAgent } from './guarded-agent.ts';
import { readRedirect } from './redirects.ts';
import { getPort, getProxy, type Route } from './route.ts';

const CERTIFICATE_TIMEOUT_MS = 10_000;
const MAX_CERTIFICATE_BYTES = 64 * 1024;

/** Owns the agents and the active requests of one map. */
export class Transport {
  readonly #route: Route;
  readonly #clock;
  readonly #addressLimiter;
  readonly #agents = new Map<string, GuardedAgent>();
  /** The `AddressLimiter` key of each origin. */
  readonly #addressKeys = new Map<string, string>();
  readonly #exchanges = new Set<Exchange>();
  #closeReason: FetchError | undefined;

  constructor(route: Route, clock = systemClock, addressLimiter = new AddressLimiter(clock)) {
    this.#route = route;
    this.#clock = clock;
    this.#addressLimiter = addressLimiter;
  }

  /** Starts a request. The caller must await its `response`, and then read or discard the body. */
  send(url: URL, options: ExchangeOptions): Exchange {
    if (this.#closeReason) throw this.#closeReason;
    const agent = this.#agents.getOrInsertComputed(
      url.origin,
      (origin) => new GuardedAgent(new URL(origin), this.#route, this.#downloadCertificate),
    );
    const onEnd = (status: number | undefined) => {
      this.#exchanges.delete(exchange);
      options.onEnd?.(status);
    };
    const context = { agent, route: this.#route, clock: this.#clock };
    const exchange: Exchange = new Exchange(url, { ...options, onEnd }, context);
    this.#exchanges.add(exchange);
    this.#start(exchange, url).catch((error: unknown) => exchange.abort(toFetchError(error)));
    return exchange;
  }

  /** Closes every connection, and fails every request with `reason`. */
  close(reason: FetchError): void {
    this.#closeReason = reason;
    for (const exchange of this.#exchanges) exchange.abort(reason);
    for (const agent of this.#agents.values()) agent.destroy();
  }

  async #start(exchange: Exchange, url: URL): Promise<void> {
    if (!isIP(stripBrackets(url.hostname)) && !getProxy(this.#route, url)) {
      let key = this.#addressKeys.get(url.origin);
      // Sorted, because DNS servers rotate their records.
      key ??= `${(await this.#route.guard.resolve(url.hostname)).toSorted()[0]} ${getPort(url)}`;
      this.#addressKeys.set(url.origin, key);
      await exchange.waitUntimed(this.#addressLimiter.acquire(key, exchange.response));
    }
    exchange.send();
  }

  /** Uses plain HTTP only, because HTTPS could require the missing certificate itself. */
  readonly #downloadCertificate = async (url: URL, hopCount = 0): Promise<Buffer | undefined> => {
    if (url.protocol !== 'http:') return undefined;
    const headers = { accept: '*/*', 'user-agent': 'mapmill' };
    const exchange = this.send(url, { headers, timeoutMs: CERTIFICATE_TIMEOUT_MS });
    const response = await exchange.response;
    const body = await exchange.readAll(MAX_CERTIFICATE_BYTES).finally(() => exchange.discard());
    const redirect = readRedirect(url, response, hopCount);
    if (redirect) return this.#downloadCertificate(redirect.to, hopCount + 1);
    return response.statusCode === 200 ? body : undefined;
  };
}
