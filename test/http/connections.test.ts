import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { createEnvProxySelector, HostLimiters } from '@mapmill/http';
import { expect, test } from 'vitest';
import { getCleanEnvironment, ROOT } from '../support/cli.ts';
import { buildHtmlPage, buildRobotsTxt, buildSitemapIndex, buildUrlset } from '../support/site.ts';
import { openSession, serve } from './session.ts';

const echoClientPort = (headers) => (request, response) =>
  response.writeHead(200, headers).end(String(request.socket.remotePort));

test('reuses a connection unless the server closes it, and closes it with the session', async () => {
  const site = await serve({
    '/keep': echoClientPort({}),
    '/close': echoClientPort({ connection: 'close' }),
  });
  const { session, get } = openSession();
  const first = await get(`${site.origin}/keep`);
  expect(await get(`${site.origin}/close`)).toBe(first);
  expect(await get(`${site.origin}/keep`, { maxRetries: 0 })).not.toBe(first);

  session.close();
  await expect.poll(() => site.openConnections()).toBe(0);
});

test('closes an idle connection that receives unsolicited bytes', async () => {
  let socket;
  const site = await serve({
    '/': (request, response) => {
      socket = request.socket;
      response.end('Real');
    },
  });
  const { get } = openSession();
  await get(site.origin);
  socket.write('HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nFake');
  await once(socket, 'close');
  expect(await get(site.origin, { maxRetries: 0 })).toBe('200 Real');
});

test('fails on an unsolicited 101 response', async () => {
  const upgrade = 'HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n';
  const site = await serve({ '/': (request) => request.socket.write(upgrade) });
  const response = openSession().get(site.origin, { maxRetries: 0 });
  await expect(response).rejects.toMatchObject({ kind: 'reset' });
});

test('limits the pending requests to one IP address to 32', async () => {
  const load = { active: 0, peak: 0 };
  const server = await serve({
    '/': (_request, response) => {
      load.peak = Math.max(load.peak, ++load.active);
      setTimeout(() => response.end(String(--load.active)), 30);
    },
  });
  const limiters = new HostLimiters();
  const hosts = Array.from({ length: 150 }, (_, index) => `site-${index}.test:${server.port}`);
  await Promise.all(hosts.map((host) => openSession({ limiters }).get(`http://${host}/`)));
  expect(server.requests).toHaveLength(150);
  expect(load.peak).toBeLessThanOrEqual(32);
});

test('uses the proxy that the environment selects for each URL', async () => {
  const [proxy, direct] = await Promise.all([serve({ '/': 'Proxied' }), serve({ '/': 'Direct' })]);
  const selectProxy = createEnvProxySelector({ HTTP_PROXY: proxy.origin, NO_PROXY: 'inside.test' });
  const { get } = openSession({ route: { selectProxy } });
  expect(await get(`http://outside.test:${direct.port}/`)).toBe('200 Proxied');
  expect(await get(`http://wiki.inside.test:${direct.port}/`)).toBe('200 Direct');
  expect(await get(direct.origin)).toBe('200 Direct');
});

test.runIf(process.platform === 'linux')('maps 60 sites with ulimit -n 64', async () => {
  const children = ['/0.xml', '/1.xml', '/2.xml', '/3.xml'];
  const sendDelayedUrlset = (request, response) =>
    setTimeout(() => response.end(buildUrlset([request.url.replace('.xml', '')])), 5);
  const server = await serve({
    '/': buildHtmlPage(),
    '/robots.txt': buildRobotsTxt('/sitemap.xml'),
    '/sitemap.xml': buildSitemapIndex(children),
    ...Object.fromEntries(children.map((path) => [path, sendDelayedUrlset])),
  });
  const script = `
    import { CrawlerClient } from '@mapmill/crawler';
    const client = new CrawlerClient({ allowSeedHost: true, resolver: async () => ['127.0.0.1'] });
    const map = (_, index) => client.map('http://site-' + index + '.test:${server.port}');
    const results = await Promise.all(Array.from({ length: 60 }, map));
    console.log(JSON.stringify(results.map(({ total, warnings }) => ({ total, warnings }))));`;
  const { stdout } = await promisify(execFile)(
    'sh',
    ['-c', 'ulimit -n 64 && exec "$0" --input-type=module -e "$1"', process.execPath, script],
    { cwd: ROOT, env: getCleanEnvironment() },
  );
  expect(JSON.parse(stdout)).toEqual(Array(60).fill({ total: 4, warnings: [] }));
});

test('resends a request after a reused connection is reset, with maxRetries 0', async () => {
  const used = new WeakSet();
  const respondOncePerConnection = (status, headers) => (request, response) => {
    if (used.has(request.socket)) return request.socket.destroy();
    used.add(request.socket);
    response.writeHead(status, headers).end('Here');
  };
  const site = await serve({
    '/old': respondOncePerConnection(301, { location: '/new' }),
    '/new': respondOncePerConnection(200),
  });
  const { get } = openSession();
  for (const path of ['/new', '/new', '/old']) {
    expect(await get(site.origin + path, { maxRetries: 0 })).toBe('200 Here');
  }
});
