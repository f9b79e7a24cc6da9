import http, {
  type ClientRequest,
  type ClientRequestArgs,
  type OutgoingHttpHeaders,
} from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { dial, dialProxy, type DialContext } from './dial.ts';
import type { Download } from './issuer-chain.ts';
import { repairResponseHead } from './response-head.ts';
import { getProxy, getProxyHeaders, type Route } from './route.ts';
import { socketBudget } from './socket-budget.ts';
import { TlsClient } from './tls-client.ts';

/** NAT routers drop idle connections silently, and a request on such a connection times out. */
const IDLE_TIMEOUT_MS = 30_000;
const MAX_HEADER_BYTES = 256 * 1024;

interface AgentRequestOptions extends ClientRequestArgs {
  headers?: OutgoingHttpHeaders;
  /** Called if the request needs a new connection. */
  createDialContext?: () => DialContext;
}

/**
 * The keep-alive agent of one map for one origin. The address guard runs in `createConnection`,
 * because got's `dnsLookup` is skipped for IP literals and proxied hosts.
 */
export class GuardedAgent extends http.Agent {
  /** Most proxies allow CONNECT to port 443 only, so plain HTTP is forwarded instead. */
  readonly forwardingProxy: URL | undefined;
  /** Set after a malformed response head. From then on no connection is reused. */
  repairsHeads = false;
  readonly #origin: URL;
  readonly #tls: TlsClient | undefined;

  constructor(origin: URL, route: Route, downloadCertificate: Download) {
    super({ keepAlive: true, timeout: IDLE_TIMEOUT_MS });
    this.#origin = origin;
    if (origin.protocol === 'http:') this.forwardingProxy = getProxy(route, origin);
    else this.#tls = new TlsClient(origin, downloadCertificate);
  }

  /** Creates the request for `url`. With `isSingleUse` it gets a connection of its own. */
  createRequest(url: URL, options: AgentRequestOptions, isSingleUse: boolean): ClientRequest {
    const proxy = this.forwardingProxy;
    const headers = { host: url.host, ...options.headers, ...(proxy && getProxyHeaders(proxy)) };
    // `createConnection` negotiates TLS, so `node:http` serves both protocols.
    return http.request({
      ...options,
      path: (proxy ? url.origin : '') + url.pathname + url.search,
      headers,
      ...(isSingleUse || this.repairsHeads
        ? { createConnection: this.createConnection.bind(this) }
        : { agent: this }),
      // Browsers accept control characters in header values. Maps share no connections, so a
      // lenient parser cannot deliver one caller's response to another.
      insecureHTTPParser: true,
      maxHeaderSize: MAX_HEADER_BYTES,
    });
  }

  override createConnection(
    options: ClientRequestArgs & Pick<AgentRequestOptions, 'createDialContext'>,
    callback?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    // Node's types require a socket beside an error.
    const reject = callback as (error: unknown) => void;
    this.#connect(options.createDialContext?.()).then((socket) => callback?.(null, socket), reject);
  }

  override keepSocketAlive(socket: Socket): boolean {
    const isReusable: unknown = super.keepSocketAlive(socket);
    return isReusable === true && socketBudget.addIdle(socket);
  }

  override reuseSocket(socket: Socket, request: ClientRequest): void {
    socketBudget.removeIdle(socket);
    super.reuseSocket(socket, request);
  }

  async #connect(context: DialContext | undefined): Promise<Socket> {
    if (!context) throw new TypeError('GuardedAgent requires createDialContext.');
    const { repairsHeads, forwardingProxy } = this;
    const socket = await (forwardingProxy
      ? dialProxy(forwardingProxy, this.#origin, context)
      : (this.#tls?.connect(context) ?? dial(this.#origin, context)));
    if (repairsHeads) repairResponseHead(socket, MAX_HEADER_BYTES);
    return socket.once('close', () => socketBudget.removeIdle(socket));
  }
}
