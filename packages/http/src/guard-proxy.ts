import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { systemClock } from '@mapmill/concurrency';
import { dial } from './dial.ts';
import { getPort, type Route } from './route.ts';

const MAX_CONNECTIONS = 64;
/** A CONNECT request may arrive before the browser event that leads to `admit`. */
const ADMISSION_TIMEOUT_MS = 5000;

/** The browser's proxy. It tunnels WebSockets over a `Route`, and rejects everything else. */
export interface GuardProxy {
  /** The browser's proxy URL. The proxy accepts only tunnels to hosts passed to `admit`. */
  url: string;
  /** Lets the browser open tunnels to this host and port, if the guard allows them. */
  admit(url: URL): void;
  /** Closes every connection. */
  close(): void;
}

export async function startGuardProxy(route: Route): Promise<GuardProxy> {
  const admissions = new EventEmitter().setMaxListeners(0);
  const admitted = new Map<string, URL>();
  const clients = new Set<Duplex>();

  async function openTunnel(authority: string, client: Duplex): Promise<void> {
    if (!admitted.has(authority)) {
      const signal = AbortSignal.timeout(ADMISSION_TIMEOUT_MS);
      await once(admissions, `admit ${authority}`, { signal });
    }
    const target = admitted.get(authority);
    if (!target || client.destroyed) throw new Error(`The tunnel to ${authority} was closed.`);
    const controller = new AbortController();
    client.once('close', () => controller.abort());
    const upstream = await dial(target, {
      route,
      clock: systemClock,
      signal: controller.signal,
      waitUntimed: (available) => available,
    });
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    pipeline(client, upstream, client, () => {});
  }

  // Destroys the socket, because the browser would treat an error page as the site's response.
  const server = http.createServer((request) => request.socket.destroy());
  server.maxConnections = MAX_CONNECTIONS;
  server.on('connect', (request, client) => {
    clients.add(client);
    client.on('error', () => {}).on('close', () => clients.delete(client));
    openTunnel(request.url ?? '', client).catch(() => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    admit(url) {
      const authority = `${url.hostname}:${getPort(url)}`;
      admitted.set(authority, url);
      admissions.emit(`admit ${authority}`);
    },
    close() {
      for (const client of clients) client.destroy();
      server.close().closeAllConnections();
    },
  };
}
