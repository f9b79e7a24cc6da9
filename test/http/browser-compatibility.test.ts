import { once } from 'node:events';
import net from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { connectToAny } from '../../packages/http/src/dial.ts';
import { FakeClock } from '../support/fake-clock.ts';
import { createCertificate } from '../support/tls.ts';
import { openSession, serve } from './session.ts';

const sendRaw = (text) => (request) => request.socket.write(text);

test.each([
  'HTTP/1.1 200 OK\r\nContent-Length: 2\r\ncontent-length: 2',
  'HTTP/1.1 200 OK\r\nContent-Length: 2, 2',
  'HTTP/1.1 200 OK\r\nX Powered By: a\r\nContent-Length: 2',
  'HTTP/1.1 200 OK\r\nX[0]: a\r\nno colon\r\nContent-Length: 2',
  'HTTP/1.1  200 OK\r\nContent-Length: 2',
  'HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1  200 OK\r\nContent-Length: 2',
])('accepts the response head %j, and does not reuse its connection', async (head) => {
  const site = await serve({ '/': sendRaw(`${head}\r\n\r\nOK`) });
  expect(await openSession().get(site.origin, { maxRetries: 0 })).toBe('200 OK');
  await expect.poll(() => site.openConnections()).toBe(0);
});

test('accepts a malformed head that arrives one byte at a time', async () => {
  async function sendBytes({ socket }) {
    for (const byte of 'HTTP/1.1  200 OK\r\nA B: c\r\n\r\nOK') {
      if (socket.writable) socket.write(byte);
      await setImmediate();
    }
    socket.end();
  }
  const site = await serve({ '/': sendBytes });
  expect(await openSession().get(site.origin, { maxRetries: 0 })).toBe('200 OK');
});

test.each([
  ['Content-Length: 2\r\nContent-Length: 3', '"Content-Length: 3"'],
  ['Content-Length: \x1b[2J', '"Content-Length: ?[2J"'],
])('quotes the invalid line of the headers %j', async (headers, quotedLine) => {
  const site = await serve({ '/': sendRaw(`HTTP/1.1 200 OK\r\n${headers}\r\n\r\nOK`) });
  await expect(openSession().get(site.origin, { maxRetries: 0 })).rejects.toThrow(quotedLine);
});

test('ignores bytes after a complete response', async () => {
  const site = await serve({ '/': sendRaw('HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nOKjunk') });
  expect(await openSession().get(site.origin, { maxRetries: 0 })).toBe('200 OK');
});

test('percent-encodes raw UTF-8 in Location once', async () => {
  const site = await serve({
    '/': sendRaw(
      'HTTP/1.1 301 Moved\r\nLocation: /café?q=é\r\nContent-Length: 0\r\nConnection: close\r\n\r\n',
    ),
    '/caf%C3%A9?q=%C3%A9': 'Found',
  });
  expect(await openSession().get(site.origin)).toBe('200 Found');
});

test("replaces the caller's cookie with a rotated one", async () => {
  const site = await serve({
    '/rotate': { status: 302, headers: { 'set-cookie': 'session=new', location: '/' } },
    '/': (request, response) => response.end(request.headers.cookie),
  });
  const { get } = openSession({ headers: { cookie: 'session=old; theme=dark' } });
  expect(await get(`${site.origin}/rotate`)).toBe('200 theme=dark; session=new');
});

test('tries IPv4 first, and keeps a slow attempt open while it tries other addresses', async () => {
  const [clock, sockets] = [new FakeClock(), new Map()];
  // These sockets never connect: the test emits their events.
  const createSocket = ({ host }) => sockets.getOrInsert(host, new net.Socket());
  const context = { clock, signal: new AbortController().signal };
  const connection = connectToAny(['::1', '127.0.0.1', '127.0.0.2'], 80, context, createSocket);
  await clock.advance(5000);
  expect([...sockets.keys()]).toEqual(['127.0.0.1', '::1', '127.0.0.2']);
  sockets.get('127.0.0.1').emit('connect');
  expect(await connection).toBe(sockets.get('127.0.0.1'));
  expect([...sockets.values()].map((socket) => socket.destroyed)).toEqual([false, true, true]);
});

/** Removes the `renegotiation_info` extension from the ServerHello record that begins `flight`. */
function removeRenegotiationInfo(flight) {
  const extension = Buffer.from('ff01000100', 'hex');
  const index = flight.indexOf(extension);
  const result = Buffer.concat([flight.subarray(0, index), flight.subarray(index + 5)]);
  // The lengths of the record, the handshake message and the extension list.
  for (const offset of [3, 7, 47 + result[43]]) {
    result.writeUInt16BE(result.readUInt16BE(offset) - extension.length, offset);
  }
  return result;
}

test('continues the handshake with a TLS 1.2 server without secure renegotiation', async () => {
  const HANDSHAKE_RECORD = 22;
  const { key, cert } = await createCertificate('Site', { hosts: ['site.test'] });
  const site = await serve({}, { tls: { key, cert, maxVersion: 'TLSv1.2' } });
  const relay = net.createServer().listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => void relay.close());
  // Node's server always sends the extension. Removing it invalidates the end of the handshake.
  const response = openSession().get(`https://site.test:${relay.address().port}`, {
    maxRetries: 0,
  });
  const [client] = await once(relay, 'connection');
  const upstream = net.connect(site.port, '127.0.0.1');
  upstream.write((await once(client, 'data'))[0]);
  client.write(removeRenegotiationInfo((await once(upstream, 'data'))[0]));
  const failure = response.catch((error) => error);
  const [reply] = await once(client, 'data');
  for (const socket of [client, upstream]) socket.destroy();
  await failure;
  expect(reply[0]).toBe(HANDSHAKE_RECORD);
});
