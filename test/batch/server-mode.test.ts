import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startFaultyProxy } from '../sdk/faulty-proxy.ts';
import { getCleanEnvironment, CLI } from '../support/cli.ts';
import { API_KEY, waitUntil, startServer } from '../support/server.ts';
import { createGate, buildPageUrls, buildUrlset } from '../support/site.ts';
import { startSiteWithSitemap, createWorkingDirectory } from './working-directory.ts';

let server;
beforeAll(async () => {
  server = await startServer({ MAPMILL_MAX_BACKLOG: '12000' });
});
afterAll(() => server?.stop());

const createServerDirectory = (url = server.origin) =>
  createWorkingDirectory({ MAPMILL_URL: url, MAPMILL_API_KEY: API_KEY });
const listRuns = async (site) => (await server.api.get(`/runs?limit=1000&q=${site.origin}/`)).body;

test("--server returns all URLs of a site above the server's default limit", async () => {
  const workDirectory = createServerDirectory();
  const site = await startSiteWithSitemap(buildPageUrls('', 6000));
  workDirectory.list([site]);
  await workDirectory.batch('--server');
  const [row] = workDirectory.csv();
  expect(row).toMatchObject({ status: 'ok', urls: '6000' });
  expect(workDirectory.json(`out/${row.file}`)).toEqual(
    JSON.parse((await workDirectory.run('map', site.origin)).stdout),
  );
});

test('downloads stay within a low limit on open files', async () => {
  const workDirectory = createWorkingDirectory();
  workDirectory.list(buildPageUrls((await startSiteWithSitemap(['/a'])).origin, 32));
  const batch = [CLI, 'batch', 'list.txt', '--out', 'out', '--server', server.origin];
  await promisify(execFile)(
    'sh',
    ['-c', 'ulimit -n 44 && exec "$@"', 'sh', process.execPath, ...batch],
    {
      cwd: workDirectory.path('.'),
      env: { ...getCleanEnvironment(), MAPMILL_API_KEY: API_KEY },
    },
  );
  expect(workDirectory.csv().map((row) => row.status)).toEqual(Array(32).fill('ok'));
});

test('does not duplicate runs when killed before the response arrives', async () => {
  const proxy = await startFaultyProxy(server.origin);
  onTestFinished(() => proxy.close());
  const workDirectory = createServerDirectory(proxy.origin);
  const site = await startSiteWithSitemap(['/a']);
  workDirectory.list(buildPageUrls(site.origin, 3));

  proxy.injectFaults(/^POST/, async (_response, forward) => {
    await forward();
    first.child.kill('SIGKILL');
  });
  const first = workDirectory.startBatch('--server');
  expect((await first.exited).signal).toBe('SIGKILL');
  expect((await workDirectory.batch()).stderr).toContain('use the same --server');

  workDirectory.list(buildPageUrls(site.origin, 4));
  expect((await workDirectory.batch('--server')).code).toBe(0);
  expect((await listRuns(site)).total).toBe(4);
});

test('runs that are cancelled or deleted on the server are reported as failed', async () => {
  const workDirectory = createServerDirectory();
  const gate = createGate(buildUrlset(['/a']));
  const site = await startSiteWithSitemap(gate.route);
  const urls = buildPageUrls(site.origin, 3);
  workDirectory.list(urls);
  const first = workDirectory.startBatch('--server');
  await gate.reached;
  first.child.kill('SIGINT');
  expect((await first.exited).stderr).toContain('continue');

  const { runs } = await listRuns(site);
  const [cancelled, deleted] = urls.map((url) => runs.find((run) => run.url === url).id);
  for (const id of [cancelled, deleted]) await server.api.post(`/runs/${id}/cancel`);
  await server.api.delete(`/runs/${deleted}`);
  gate.open();
  await workDirectory.batch('--server');
  expect(workDirectory.csv().map((row) => row.reason)).toEqual(['CANCELLED', 'RUN_NOT_FOUND', '']);
});

test("replaces the run in the batch exactly once when the retry's response is lost", async () => {
  const proxy = await startFaultyProxy(server.origin);
  onTestFinished(() => proxy.close());
  const workDirectory = createServerDirectory(proxy.origin);
  const [short, long] = [
    await startSiteWithSitemap(['/a']),
    await startSiteWithSitemap(['/a', '/b', '/c']),
  ];
  workDirectory.list([short, long]);
  const { stderr } = await workDirectory.batch('--server', '--name', 'Shops', '--limit', '2');
  const [, id] = /batch ([\w-]{36})/.exec(stderr);

  proxy.injectFaults(/^POST/, async (_response, forward) => {
    await forward();
    first.child.kill('SIGINT');
  });
  const first = workDirectory.startBatch('--server', '--retry', 'truncated');
  expect((await first.exited).code).toBe(130);
  expect((await workDirectory.batch('--server', '--retry', 'truncated')).stdout).toContain(
    '4 URLs: 2 ok',
  );

  const batch = (await server.api.get(`/batches/${id}`)).body;
  expect(batch).toMatchObject({ name: 'Shops', total: 2, outcomes: { ok: 2, truncated: 0 } });
  expect([(await listRuns(short)).total, (await listRuns(long)).total]).toEqual([1, 2]);
});

test('a site whose run was deleted on the server is retried as a new run', async () => {
  const workDirectory = createServerDirectory();
  workDirectory.list([await startSiteWithSitemap(['/a', '/b'])]);
  await workDirectory.batch('--server', '--limit', '1');
  await server.api.delete(`/runs/${workDirectory.csv()[0].run_id}`);
  expect((await workDirectory.batch('--server', '--retry', 'truncated')).stdout).toContain(
    '2 URLs: 1 ok',
  );
});

test('exits with 2 for a --limit that the server rejects, and leaves the directory usable', async () => {
  const workDirectory = createServerDirectory();
  workDirectory.list([await startSiteWithSitemap(['/a'])]);
  expect(await workDirectory.batch('--server', '--limit', '999999')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('at most 100000'),
  });
  expect((await workDirectory.batch('--server')).code).toBe(0);
});

test('a batch that runs out of credits stops, and resumes once there are more', async () => {
  await server.admin(['workspaces', 'create', 'metered']);
  await server.admin(['workspaces', 'grant', 'metered', '1']);
  const { stdout } = await server.admin(['keys', 'create', '--workspace', 'metered']);
  const flags = ['--server', '--api-key', stdout.trim()];
  const workDirectory = createServerDirectory();
  workDirectory.list(buildPageUrls((await startSiteWithSitemap(['/a'])).origin, 2));
  expect(await workDirectory.batch(...flags)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('INSUFFICIENT_CREDITS'),
  });

  await server.admin(['workspaces', 'grant', 'metered', '1']);
  expect((await workDirectory.batch(...flags)).stdout).toContain('2 ok');
});

test.for([
  { name: 'a local batch', flags: [] },
  { name: '--server', flags: ['--server'] },
])('$name sends each site its own URL credentials, and saves none', async ({ flags }) => {
  const workDirectory = createServerDirectory();
  const sites = await Promise.all([0, 1].map(() => startSiteWithSitemap(['/a', '/b'])));
  workDirectory.list([sites[0].origin.replace('//', '//ann:seed-password@'), sites[1]]);
  const shared = [...flags, '--basic-auth', 'all:flag-password', '--header', 'X-Team: a'];
  const outputs = [
    await workDirectory.batch(...shared, '--limit', '1'),
    await workDirectory.batch(...shared, '--retry', 'truncated'),
  ];

  expect(workDirectory.csv()).toMatchObject(
    sites.map(({ origin }) => ({ site: origin, urls: '2' })),
  );
  const describeHeaders = ({ headers }) =>
    `${headers['x-team']} ${atob(headers.authorization.slice(6))}`;
  expect(sites.map(({ requests }) => [...new Set(requests.map(describeHeaders))])).toEqual([
    ['a ann:seed-password'],
    ['a all:flag-password'],
  ]);
  const files = readdirSync(workDirectory.path('out'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(?:csv|json|ndjson)$/.test(file))
    .map((file) => [file, workDirectory.read(`out/${file}`)]);
  expect(JSON.stringify([outputs, files])).not.toMatch(/password|Basic /);
});

// Last, because it leaves the server's backlog full.
test('splits a list that exceeds the request limit or the backlog', async () => {
  const workDirectory = createServerDirectory();
  const site = await startSiteWithSitemap(createGate('').route);
  workDirectory.list(buildPageUrls(site.origin, 13_000));
  const running = workDirectory.startBatch('--server');
  await waitUntil(
    async () => (await server.api.get(`/runs?limit=1&q=${site.origin}/`)).body.total >= 12_000,
  );
  expect(running.child.exitCode).toBeNull();
});
