import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import net, { type Socket } from 'node:net';
import tls, { type ConnectionOptions, type SecureContext, type TLSSocket } from 'node:tls';
import type { Clock } from '@mapmill/concurrency';
import { stripBrackets } from './address-guard.ts';
import { FetchError, toFetchError } from './fetch-error.ts';
import { resolveWithSystem } from './resolver.ts';
import { createProxyError, getPort, getProxy, getProxyHeaders, type Route } from './route.ts';
import { socketBudget } from './socket-budget.ts';

const PROXY_CONNECT_TIMEOUT_MS = 10_000;
/** The Connection Attempt Delay of RFC 8305. */
const ATTEMPT_DELAY_MS = 250;
const MAX_ADDRESSES_PER_FAMILY = 4;
/** OpenSSL's `SSL_OP_LEGACY_SERVER_CONNECT`: accept servers without RFC 5746, as browsers do. */
export const TLS_SECURE_OPTIONS = 0x4;

export interface DialContext {
  route: Route;
  clock: Clock;
  /** Destroys the socket when it aborts. */
  signal: AbortSignal;
  /** Waits for a local resource. The wait does not count towards the request's timeout. */
  waitUntimed(available: Promise<void>): Promise<void>;
}

/** Opens a guarded TCP connection to the host of `url`, directly or through a proxy tunnel. */
export async function dial(url: URL, context: DialContext): Promise<Socket> {
  const proxy = getProxy(context.route, url);
  if (proxy) return openTunnel(await dialProxy(proxy, url, context), proxy, url);
  const addresses = await context.route.guard.resolve(url.hostname);
  return openWithinBudget(context, () => connectToAny(addresses, getPort(url), context));
}

/** Checks the host of `url` and connects to `proxy`, which is trusted and therefore not guarded. */
export async function dialProxy(proxy: URL, url: URL, context: DialContext): Promise<Socket> {
  const { route, clock } = context;
  // The proxy chooses among the host's addresses, so all of them must be allowed.
  if (!route.proxyResolvesNames || net.isIP(stripBrackets(url.hostname))) {
    await route.guard.resolve(url.hostname, 'all');
  }
  return openWithinBudget(context, async () => {
    const timeout = new AbortController();
    using _timer = clock.setTimer(PROXY_CONNECT_TIMEOUT_MS, () => timeout.abort());
    const signal = AbortSignal.any([context.signal, timeout.signal]);
    try {
      const host = stripBrackets(proxy.hostname);
      const addresses = net.isIP(host) ? [host] : await resolveWithSystem(host);
      const socket = await connectToAny(addresses, getPort(proxy), { clock, signal });
      return proxy.protocol === 'http:'
        ? socket
        : await waitForTls(startTls(socket, proxy), signal);
    } catch (error) {
      const cause = timeout.signal.aborted
        ? `the connection timed out after ${PROXY_CONNECT_TIMEOUT_MS} ms`
        : toFetchError(error).message;
      throw createProxyError(proxy, `could not be reached: ${cause}`);
    }
  });
}

async function openWithinBudget(context: DialContext, open: () => Promise<Socket>) {
  const available = socketBudget.reserve();
  if (available) await context.waitUntimed(available);
  try {
    context.signal.throwIfAborted();
    return (await open()).once('close', () => socketBudget.release());
  } catch (error) {
    socketBudget.release();
    throw error;
  }
}

/**
 * Races staggered connection attempts. Node's `autoSelectFamily` cancels an attempt when it starts
 * the next, which fails a slow host whose other address is dead. IPv4 goes first, because a
 * machine without IPv6 connectivity often drops IPv6 packets silently.
 */
export function connectToAny(
  addresses: string[],
  port: number,
  { clock, signal }: Pick<DialContext, 'clock' | 'signal'>,
  connect: (options: net.TcpNetConnectOpts) => Socket = net.connect,
): Promise<Socket> {
  const [ipv4 = [], ipv6 = []] = [net.isIPv4, net.isIPv6].map((test) => addresses.filter(test));
  const remaining = Array.from({ length: MAX_ADDRESSES_PER_FAMILY }).flatMap((_, index) =>
    [ipv4[index], ipv6[index]].filter((address) => address !== undefined),
  );
  const { promise, resolve, reject } = Promise.withResolvers<Socket>();
  const pending = new Set<Socket>();
  let firstError: Error | undefined;
  let timer: Disposable | undefined;

  function startAttempt(): void {
    timer?.[Symbol.dispose]();
    const host = signal.aborted ? undefined : remaining.shift();
    if (!host) return pending.size === 0 ? reject(firstError ?? signal.reason) : undefined;
    const socket = connect({ host, port, signal, noDelay: true });
    pending.add(socket);
    if (remaining.length > 0) timer = clock.setTimer(ATTEMPT_DELAY_MS, startAttempt);
    // This listener stays, so that an error between two users of the socket is not uncaught.
    socket.on('error', (error) => {
      firstError ??= error;
      if (pending.delete(socket)) startAttempt();
    });
    socket.once('connect', () => {
      timer?.[Symbol.dispose]();
      for (const other of pending) if (other !== socket) other.destroy();
      pending.clear();
      resolve(socket);
    });
  }
  startAttempt();
  return promise;
}

let defaultContext: SecureContext | undefined;

/** All connections share one context, because creating one reads every trusted root. */
export const getDefaultTlsContext = (): SecureContext =>
  (defaultContext ??= tls.createSecureContext({ secureOptions: TLS_SECURE_OPTIONS }));

/** Starts a TLS handshake with the host of `url` over `socket`. */
export function startTls(socket: Socket, url: URL, options: ConnectionOptions = {}): TLSSocket {
  const host = stripBrackets(url.hostname);
  const servername = net.isIP(host) ? undefined : host.replace(/\.$/, '');
  const secureContext = options.secureContext ?? getDefaultTlsContext();
  return tls.connect({ ...options, socket, host, servername, secureContext }).on('error', () => {});
}

export async function waitForTls(socket: TLSSocket, signal: AbortSignal): Promise<TLSSocket> {
  await once(socket, 'secureConnect', { signal });
  return socket;
}

async function openTunnel(socket: Socket, proxy: URL, url: URL): Promise<Socket> {
  const path = `${url.hostname}:${getPort(url)}`;
  const headers = { host: path, ...getProxyHeaders(proxy) };
  const request = http.request({
    method: 'CONNECT',
    path,
    headers,
    createConnection: () => socket,
  });
  const reply = await once(request.end(), 'connect');
  const [{ statusCode = 0 }, , head] = reply as [IncomingMessage, Socket, Buffer];
  if (statusCode < 200 || statusCode > 299) {
    socket.destroy();
    throw createRejectionError(proxy, statusCode);
  }
  if (head.length > 0) socket.unshift(head);
  return socket;
}

/** Returns an error if `proxy`, and not the site, generated the response to a forwarded request. */
export function detectProxyRejection(proxy: URL, response: IncomingMessage): Error | undefined {
  const { statusCode = 0, headers } = response;
  if (statusCode < 400) return undefined;
  const isFromProxy =
    statusCode === 407 ||
    'x-squid-error' in headers ||
    String(headers['proxy-status']).includes('error=') ||
    String(headers.server).startsWith('tinyproxy');
  return isFromProxy ? createRejectionError(proxy, statusCode) : undefined;
}

function createRejectionError(proxy: URL, status: number): Error {
  return status === 407 || status === 401
    ? createProxyError(proxy, `rejected the credentials (HTTP ${status})`)
    : new FetchError('unreachable', `the proxy could not connect to it (HTTP ${status})`);
}
