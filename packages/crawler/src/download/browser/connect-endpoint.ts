import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import type { CdpTransport } from './cdp-connection.ts';

const LOCAL_HOSTNAME = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])$/;

type Headers = Record<string, string>;

/** Connects to a running browser by its `ws(s)://` or `http(s)://` URL, never through a proxy. */
export async function connectToEndpoint(endpoint: URL, signal: AbortSignal): Promise<CdpTransport> {
  const connect = async (headers: Headers) => {
    const isHttp = endpoint.protocol.startsWith('http');
    const url = isHttp ? await fetchWebSocketUrl(endpoint, headers, signal) : endpoint;
    return openWebSocket(url, headers, signal);
  };
  try {
    return await connect({});
  } catch (error) {
    if (signal.aborted) throw error;
    // A gateway needs the real `Host`, but Chromium rejects every hostname except this one.
    return connect({ host: 'localhost' });
  }
}

async function openWebSocket(
  url: URL,
  headers: Headers,
  signal: AbortSignal,
): Promise<CdpTransport> {
  // An error is followed by `close`.
  const socket = new WebSocket(url, { headers, perMessageDeflate: false }).on('error', () => {});
  try {
    await once(socket, 'open', { signal });
  } catch (error) {
    socket.terminate();
    throw error;
  }
  return {
    write: (message) => socket.send(message),
    listen(onMessage, onClose) {
      socket.on('message', (data: Buffer) => onMessage(data.toString())).on('close', onClose);
    },
    close: () => socket.terminate(),
  };
}

async function fetchWebSocketUrl(
  endpoint: URL,
  headers: Headers,
  signal: AbortSignal,
): Promise<URL> {
  const url = new URL(endpoint);
  url.pathname = url.pathname.replace(/\/?$/, '/json/version');
  const isSecure = url.protocol === 'https:';
  const request = (isSecure ? https : http).get(url, { headers, signal, agent: false });
  request.on('error', () => {});
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const version = (await json(response)) as { webSocketDebuggerUrl: string };

  const reportedUrl = new URL(version.webSocketDebuggerUrl);
  if (!LOCAL_HOSTNAME.test(reportedUrl.hostname)) return reportedUrl;
  // `reportedUrl` is valid only on the browser's own machine.
  url.protocol = isSecure ? 'wss:' : 'ws:';
  url.pathname = reportedUrl.pathname;
  url.search = reportedUrl.search || url.search;
  return url;
}
