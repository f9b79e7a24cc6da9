import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startHeldSite } from '../../api/support.ts';
import { ROOT, createTempDirectory } from '../../support/cli.ts';
import { API_KEY, startServer } from '../../support/server.ts';
import { getUnprivilegedOptions, findFreePort, createService } from '../../support/service.ts';
import { makeCertificate } from '../../support/tls.ts';

const manual = readFileSync(join(ROOT, 'docs/deploying.md'), 'utf8');
const [, example] = /```nginx\n(.*?)```/s.exec(manual);
const directory = createTempDirectory();
let server;
let nginx;
let port;
let ca;

beforeAll(async () => {
  let tls;
  [server, port, { tls, ca }] = await Promise.all([
    startServer(),
    findFreePort(),
    makeCertificate(directory.path),
  ]);
  const site = example
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/ssl/', '')
    .replace('http://127.0.0.1:3000', server.origin);
  const tempPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const files = {
    'mapmill.crt': tls.cert,
    'mapmill.key': tls.key,
    'nginx.conf': `daemon off; master_process on; pid nginx.pid; error_log stderr notice; events {}
      http { access_log off; ${tempPaths.join(' ')} ${site} }`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory.path, name), text);
  nginx = createService({
    program: 'nginx',
    args: ['-p', directory.path, '-c', 'nginx.conf', '-e', 'stderr'],
    ready: /start worker process/,
    stopSignal: 'SIGTERM',
    options: getUnprivilegedOptions(directory.path),
  });
  await nginx.start();
});
afterAll(async () => {
  await Promise.all([nginx.stop(), server.stop()]);
  directory.remove();
});

async function call(method, path, body) {
  const origin = `https://127.0.0.1:${port}`;
  const headers = {
    authorization: `Bearer ${API_KEY}`,
    'content-type': 'application/json',
    origin,
  };
  const response = await new Promise((resolve, reject) => {
    request(`${origin}/api/v1${path}`, { method, headers, ca }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
  return { status: response.statusCode, headers: response.headers, body: await json(response) };
}

test("the manual's nginx configuration keeps a long poll open until the run ends", async () => {
  const site = await startHeldSite();
  onTestFinished(site.close);
  const { body } = await call('POST', '/runs', { url: site.origin });
  const waiting = call('GET', `/runs/${body.id}?wait=300`);
  await site.reached;
  site.open();
  expect((await waiting).body).toMatchObject({ status: 'completed', result_data: { total: 3 } });
  expect(Number(/proxy_read_timeout (\d+)s;/.exec(example)[1])).toBeGreaterThan(300);
});

test('nginx forwards the largest batch, and mapmill rejects a larger body', async () => {
  const buildBatch = (length) => ({ urls: [], name: 'x'.repeat(length) });
  const [largest, larger] = [16 * 2 ** 20 - 100, 16 * 2 ** 20];
  expect((await call('POST', '/batches', buildBatch(largest))).body.code).toBe(
    'INVALID_ATTRIBUTES',
  );
  expect((await call('POST', '/batches', buildBatch(larger))).body.code).toBe('PAYLOAD_TOO_LARGE');
});

test('a sign-in through nginx sets a Secure cookie', async () => {
  const { headers } = await call('POST', '/session', { api_key: API_KEY });
  expect(headers['set-cookie'][0]).toMatch(/; Secure/);
});
