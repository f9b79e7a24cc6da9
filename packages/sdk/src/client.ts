import type {
  Account,
  CreateRunRequest,
  Credits,
  PageQuery,
  Readiness,
  Run,
  WebhookSecret,
} from '@mapmill/contracts';
import { Batches } from './batches.ts';
import { Keys } from './keys.ts';
import { Monitors } from './monitors.ts';
import { Runs } from './runs.ts';
import { CookieSession } from './session.ts';
import {
  Transport,
  type CallOptions,
  type CreateOptions,
  type MapmillClientOptions,
} from './transport.ts';

/**
 * A client for a mapmill server, in Node or a browser.
 *
 * @example
 * const client = new MapmillClient({ baseUrl, apiKey });
 * const run = await client.map({ url: 'https://example.com' });
 * const { links } = await client.runs.result(run.id);
 */
export class MapmillClient {
  readonly runs: Runs;
  readonly batches: Batches;
  readonly monitors: Monitors;
  readonly keys: Keys;
  readonly session: CookieSession;
  readonly #transport: Transport;

  constructor(options: MapmillClientOptions) {
    this.#transport = new Transport(options);
    this.runs = new Runs(this.#transport);
    this.batches = new Batches(this.#transport, this.runs);
    this.monitors = new Monitors(this.#transport);
    this.keys = new Keys(this.#transport);
    this.session = new CookieSession(this.#transport);
  }

  /** Starts a map and returns the pending run. Retries never create a second run. */
  map(request: CreateRunRequest, options: CreateOptions = {}): Promise<Run> {
    return this.#transport.create('/runs', request, options);
  }

  /** The key's workspace and scopes, and the server's limits and proxy plans. */
  account({ signal }: CallOptions = {}): Promise<Account> {
    return this.#transport.requestJson({ method: 'GET', path: '/account', signal });
  }

  /** Reports the conditions that prevent runs from starting. Errors are not retried. */
  health({ signal }: CallOptions = {}): Promise<Readiness> {
    const request = { path: '/readyz', unversioned: true, maxRetries: 0, signal };
    return this.#transport.requestJson({ method: 'GET', ...request });
  }

  /** The balance, recent usage and one page of the ledger. */
  credits({ signal, ...query }: Partial<PageQuery> & CallOptions = {}): Promise<Credits> {
    return this.#transport.requestJson({ method: 'GET', path: '/credits', query, signal });
  }

  /** The secret with which the workspace's webhooks are signed. */
  webhookSecret({ signal }: CallOptions = {}): Promise<WebhookSecret> {
    return this.#transport.requestJson({ method: 'GET', path: '/webhook-secret', signal });
  }
}
