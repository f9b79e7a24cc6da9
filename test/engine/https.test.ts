// The client runs in a child process, which trusts the test CA and runs in parallel with the server.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import https from 'node:https';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { CrawlerClient } from '@mapmill/crawler';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { ROOT, createTempDirectory } from '../support/cli.ts';
import {
  buildHtmlPage,
  buildRobotsTxt,
  buildSitemapIndex,
  startSite,
  buildUrlset,
} from '../support/site.ts';
import { makeCertificate } from '../support/tls.ts';
import { redirect } from './web.ts';

const directory = createTempDirectory();
afterAll(() => directory.remove());
const { tls, env } = await makeCertificate(directory.path);
const allowNetworks = ['127.0.0.1/32'];

async function mapInChildProcess(seed, clientOptions, options = {}) {
  const script = `
    import { CrawlerClient } from '@mapmill/crawler';
    const [seed, clientOptions, options] = JSON.parse(process.argv[1]);
    console.log(JSON.stringify(await new CrawlerClient(clientOptions).map(seed, options)));`;
  const input = JSON.stringify([seed, { allowNetworks, ...clientOptions }, options]);
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '-e', script, input],
    { cwd: ROOT, env },
  );
  return JSON.parse(stdout);
}

/** An HTTPS site of 60 sitemaps that closes each connection. It is also a proxy for itself. */
async function startClosingSite() {
  const children = Array.from({ length: 60 }, (_, index) => `/${index}.xml`);
  const bodies = {
    '/': buildHtmlPage().body,
    '/robots.txt': buildRobotsTxt('/index.xml'),
    '/index.xml': buildSitemapIndex(children),
  };
  const count = { connections: 0, requests: 0 };
  const server = https.createServer(tls, (request, response) => {
    const { pathname } = new URL(request.url, 'https://site.test');
    count.requests += 1;
    response
      .writeHead(200, { connection: 'close' })
      .end(bodies[pathname] ?? buildUrlset([`/page${pathname}`]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  server.on('connection', () => (count.connections += 1));
  server.on('connect', (_request, socket) => {
    count.requests += 1;
    const upstream = net.connect(port, '127.0.0.1');
    // Any 2xx status establishes a tunnel.
    socket.write('HTTP/1.1 204 No Content\r\n\r\n');
    pipeline(socket, upstream, socket, () => {});
  });
  return { origin: `https://127.0.0.1:${port}`, count };
}

test.each([
  ['directly', 'https:', false],
  ['through a tunnel', 'https:', true],
  ['to a proxy that forwards plain HTTP', 'http:', true],
])('opens one TLS connection for each request, %s', async (_name, scheme, isProxied) => {
  const { origin, count } = await startClosingSite();
  const result = await mapInChildProcess(origin.replace('https:', scheme), {
    proxy: isProxied ? origin : undefined,
  });
  expect(result).toMatchObject({ total: 60, warnings: [] });
  expect(count.connections).toBe(count.requests);
});

test('fails with SITE_UNREACHABLE and names the CA settings for an untrusted certificate', async () => {
  const { origin } = await startClosingSite();
  await expect(new CrawlerClient({ allowNetworks }).map(origin)).rejects.toMatchObject({
    code: 'SITE_UNREACHABLE',
    message: expect.stringMatching(/certificate.*NODE_EXTRA_CA_CERTS.*NODE_USE_SYSTEM_CA/),
  });
});

test('drops headers after a redirect from https to http', async () => {
  const plain = await startSite({
    '/robots.txt': redirect('https://127.0.0.1/up'),
    '/down': buildRobotsTxt(),
  });
  const secure = await startSite({ '/up': redirect('http://127.0.0.1/down') }, { tls });
  onTestFinished(() => Promise.all([plain.close(), secure.close()]));
  // The proxy exposes both servers on the default ports of one host.
  const proxy = net.createServer((socket) => {
    socket.once('data', (head) => {
      const isTunnel = head.includes('CONNECT');
      const upstream = net.connect(new URL((isTunnel ? secure : plain).origin).port, '127.0.0.1');
      if (isTunnel) socket.write('HTTP/1.1 200 OK\r\n\r\n');
      else upstream.write(head);
      pipeline(socket, upstream, socket, () => {});
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());

  const options = { headers: { authorization: 'secret' }, sitemapMode: 'skip' };
  await mapInChildProcess(
    'http://127.0.0.1',
    { proxy: `127.0.0.1:${proxy.address().port}` },
    options,
  );
  const sent = [...plain.requests, ...secure.requests].map(({ url, headers }) => [
    new URL(url).pathname,
    headers.authorization,
  ]);
  expect(Object.fromEntries(sent)).toEqual({
    '/': 'secret',
    '/robots.txt': 'secret',
    '/up': 'secret',
    '/down': undefined,
  });
});
