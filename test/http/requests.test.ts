import { text } from 'node:stream/consumers';
import { HostLimiters } from '@mapmill/http';
import { expect, test } from 'vitest';
import { FakeClock } from '../support/fake-clock.ts';
import { createGate } from '../support/site.ts';
import { openSession, serve } from './session.ts';

const POST = { method: 'POST', body: Buffer.from('data'), headers: { Authorization: 'token' } };

async function echoRequest(request, response) {
  response.end(`${request.method} ${request.headers.authorization} ${await text(request)}`);
}

test.each([
  [307, 'site.test', '200 POST token data'],
  [308, 'other.test', '200 POST undefined data'],
  [302, 'site.test', '200 GET token'],
  [303, 'site.test', '200 GET token'],
])('redirects a POST with HTTP %i to %s', async (status, host, expected) => {
  const site = await serve({ '/echo': echoRequest });
  site.routes['/'] = { status, headers: { location: `http://${host}:${site.port}/echo` } };
  expect(await openSession().get(`http://site.test:${site.port}`, POST)).toBe(expected);
});

test.each(['POST', 'DELETE', 'OPTIONS'])('sends %s without a body', async (method) => {
  const site = await serve({ '/': echoRequest });
  expect(await openSession().get(site.origin, { method })).toBe(`200 ${method} undefined`);
});

test('does not retry a POST', async () => {
  const site = await serve({ '/': { status: 503 } });
  expect(await openSession().get(site.origin, POST)).toBe('503');
  expect(site.requests).toHaveLength(1);
});

test('does not send the credentials in a URL, or the headers of a previous request', async () => {
  const site = await serve({ '/': 'Hello' });
  await openSession({ headers: { 'x-token': 'secret' } }).get(site.origin, POST);
  await openSession().get(`http://user:password@127.0.0.1:${site.port}`);
  expect(Object.keys(site.requests[1].headers).join()).toBe(
    'host,accept,accept-encoding,connection',
  );
});

test('returns repeated headers separately in rawHeaders', async () => {
  const site = await serve({ '/': { headers: { 'X-Robots-Tag': ['a', 'b'] } } });
  const { rawHeaders } = await openSession().session.request(
    new URL(site.origin),
    { accept: '*/*' },
    async (response) => response,
  );
  expect(rawHeaders.slice(0, 4)).toEqual(['X-Robots-Tag', 'a', 'X-Robots-Tag', 'b']);
});

test('maxRequestsPerSecond limits the rate for each host', async () => {
  const clock = new FakeClock();
  const site = await serve({ '/': (_request, response) => response.end(String(clock.now())) });
  const limiters = new HostLimiters({ clock });
  const { get } = openSession({ clock, limiters, maxRequestsPerSecond: 4 });
  const [first, second, other] = ['a', 'a', 'b'].map((name) =>
    get(`http://${name}.test:${site.port}`),
  );
  expect([await first, await other]).toEqual(['200 0', '200 0']);
  await clock.advance(250);
  expect(await second).toBe('200 250');
});

test('fails a request after requestTimeoutMs', async () => {
  const [clock, gate] = [new FakeClock(), createGate('')];
  const site = await serve({ '/': gate.route });
  const failure = openSession({ clock })
    .get(site.origin)
    .catch((error) => error);
  await gate.reached;
  await clock.advance(30_000);
  expect(await failure).toMatchObject({ kind: 'timeout' });
});

test('does not time out a paused download', async () => {
  const [clock, body] = [new FakeClock(), Buffer.alloc(4_000_000)];
  const site = await serve({ '/': body });
  const { session } = openSession({ clock });
  let byteCount = 0;
  await session.request(new URL(site.origin), { accept: '*/*' }, async (response) => {
    await response.pauseUntil(clock.advance(60_000));
    for (let chunk; (chunk = await response.read());) byteCount += chunk.length;
  });
  expect(byteCount).toBe(body.length);
});

test.each([
  ['a truncated body', 'Content-Length: 9\r\n\r\nPart', (socket) => socket.end()],
  ['an invalid chunk', 'Transfer-Encoding: chunked\r\n\r\n4\r\nPart\r\nzz\r\n', () => {}],
  ['a reset of a body without a length', '\r\nPart', (socket) => socket.resetAndDestroy()],
])('returns the received bytes and then fails, for %s', async (_name, rest, disconnect) => {
  const [chunks, sockets] = [[], []];
  const site = await serve({
    '/': ({ socket }) => sockets.push(socket) && socket.write(`HTTP/1.1 200 OK\r\n${rest}`),
  });
  const options = { accept: '*/*', maxRetries: 0 };
  const result = openSession().session.request(new URL(site.origin), options, async (response) => {
    disconnect(sockets[0]);
    for (let chunk; (chunk = await response.read());) chunks.push(chunk);
  });
  await expect(result).rejects.toMatchObject({ kind: 'reset' });
  expect(chunks.join('')).toBe('Part');
});
