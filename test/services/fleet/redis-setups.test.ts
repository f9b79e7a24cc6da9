import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { Redis } from 'ioredis';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startListedSite } from '../../api/support.ts';
import { readMetrics } from '../../fleet/support.ts';
import { runCli, createTempDirectory } from '../../support/cli.ts';
import { waitUntil } from '../../support/server.ts';
import { createService, findFreePort } from '../../support/service.ts';
import { createRedis } from '../../support/services.ts';
import { makeCertificate } from '../../support/tls.ts';
import { expectServeToMap, usePostgres, useProcess } from './use-server.ts';

const postgres = usePostgres();
const buildEnv = (url) => ({ DATABASE_URL: postgres.url, REDIS_URL: url });
beforeAll(() => runCli(['migrate'], { env: buildEnv('') }));

function useTempDirectory() {
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  return directory.path;
}

async function useRedis(args = []) {
  const redis = await createRedis(useTempDirectory(), args);
  await redis.start();
  onTestFinished(() => redis.stop());
  async function call(...command) {
    const client = new Redis(redis.url, { password: args.includes('secret') ? 'secret' : '' });
    return client.call(...command).finally(() => client.disconnect());
  }
  return { ...redis, call };
}

test('a cluster works through a node that does not hold the queue', async () => {
  async function startNode() {
    const busPort = await findFreePort();
    const cluster = ['--cluster-enabled', 'yes', '--cluster-port', String(busPort)];
    return { ...(await useRedis([...cluster, '--requirepass', 'secret'])), busPort };
  }
  const nodes = await Promise.all([startNode(), startNode()]);
  const [entry, queueNode] = nodes;
  const slot = await entry.call('cluster', 'keyslot', '{mapmill-runs}');
  await entry.call('cluster', 'addslotsrange', 0, slot - 1);
  await queueNode.call('cluster', 'addslotsrange', slot, 16_383);
  await entry.call('cluster', 'meet', '127.0.0.1', queueNode.port, queueNode.busPort);
  for (const node of nodes) {
    await waitUntil(async () => (await node.call('cluster', 'info')).includes('state:ok'));
  }

  await expectServeToMap(buildEnv(entry.url.replace('//', '//:secret@')), 5);
  expect(await queueNode.call('dbsize')).toBeGreaterThan(0);
});

test('rediss:// sends SNI and verifies the certificate', async () => {
  const redis = await useRedis();
  const certificate = await makeCertificate(useTempDirectory());
  const names = new Set();
  const tlsProxy = createServer(certificate.tls, (client) => {
    names.add(client.servername);
    const server = connect(redis.port, '127.0.0.1').on('error', () => client.destroy());
    client
      .on('error', () => server.destroy())
      .pipe(server)
      .pipe(client);
  });
  await once(tlsProxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void tlsProxy.close());
  const env = buildEnv(`rediss://localhost:${tlsProxy.address().port}`);

  await expectServeToMap({ ...env, ...certificate.env });
  expect([...names]).toEqual(['localhost']);
  expect(await runCli(['worker'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/REDIS_URL: .*certificate/),
  });
});

test.for([
  ['a wrong password', ['--requirepass', 'secret'], 'redis://:hunter2@HOST', /WRONGPASS/],
  ['a missing password', ['--requirepass', 'secret'], 'redis://HOST', /NOAUTH/],
  ['a missing database', [], 'redis://HOST/99', /DB index/],
  [
    'no scripting',
    ['--user', 'default', 'on', 'nopass', '~*', '+@all', '-@scripting'],
    'redis://HOST',
    /NOPERM/,
  ],
])('%s stops the start with its cause', async ([, args, url, cause]) => {
  const { port } = await useRedis(args);
  const env = buildEnv(url.replace('HOST', `127.0.0.1:${port}`));
  const { code, stderr } = await runCli(['api'], { env });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(cause) });
  expect(stderr).not.toContain('hunter2');
});

test("a worker's queue that fails later shows in the API's health, until it recovers", async () => {
  const site = await startListedSite(3);
  onTestFinished(site.close);
  const [redis, workerRedis] = await Promise.all([useRedis(), useRedis()]);
  const [server] = await Promise.all([
    useProcess('api', { ...buildEnv(redis.url), MAPMILL_METRICS_PORT: '0' }),
    useProcess('worker', { ...buildEnv(workerRedis.url), MAPMILL_LEASE_MS: '3000' }),
  ]);
  const readHealth = async () => (await server.api.get(`${server.origin}/readyz`)).body;
  const expectHealth = (expected) => expect.poll(readHealth).toMatchObject(expected);
  await expectHealth({ status: 'ok', queue: 'ok', workers: 1 });

  await workerRedis.call('config', 'set', 'maxmemory', '1');
  const problems = [{ code: 'QUEUE_FAILING', message: expect.stringContaining('(OOM)') }];
  await expectHealth({ status: 'degraded', queue: 'failing', problems });
  expect(await readMetrics(server)).toContain('mapmill_queue_up 0');

  await workerRedis.call('config', 'set', 'maxmemory', '0');
  await expectHealth({ status: 'ok' });
  expect(await readMetrics(server)).toContain('mapmill_queue_up 1');
  expect(await server.api.map(site.origin)).toMatchObject({ status: 'completed' });
});

test('a Sentinel at REDIS_URL stops the start with the supported alternatives', async () => {
  const port = await findFreePort();
  const configPath = join(useTempDirectory(), 'sentinel.conf');
  writeFileSync(configPath, `port ${port}\nbind 127.0.0.1\n`);
  const sentinel = createService({
    program: 'redis-server',
    args: [configPath, '--sentinel'],
    ready: /Sentinel ID is/,
    stopSignal: 'SIGKILL',
  });
  await sentinel.start();
  onTestFinished(() => sentinel.stop());

  expect(await runCli(['api'], { env: buildEnv(`redis://127.0.0.1:${port}`) })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/REDIS_URL: Redis Sentinel is not supported. Use a single/),
  });
});
