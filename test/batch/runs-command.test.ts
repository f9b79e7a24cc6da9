import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { API_KEY, startServer } from '../support/server.ts';
import { createGate, buildUrlset } from '../support/site.ts';
import { startSiteWithSitemap } from './working-directory.ts';

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

const runRunsCommand = (...args) =>
  runCli(['runs', ...args], { env: { MAPMILL_URL: server.origin, MAPMILL_API_KEY: API_KEY } });
const readJson = async (...args) => JSON.parse((await runRunsCommand(...args)).stdout);

test('prints runs as a table or as JSON', async () => {
  const site = await startSiteWithSitemap(['/a', '/b', '/c']);
  const { id } = await server.api.map(site.origin, { limit: 2 });

  expect((await runRunsCommand('list', '--format', 'table')).stdout).toMatch(
    new RegExp(`${id} +truncated +2 `),
  );
  expect((await runRunsCommand('get', id, '--format', 'table')).stdout).toContain(
    'Truncated  by limit',
  );
  expect(await readJson('list', '--status', 'completed', '--search', site.origin)).toMatchObject({
    runs: [{ id }],
  });
  expect((await readJson('get', id)).result_data.links).toHaveLength(2);
});

test('a run is cancelled, retried, awaited and deleted', async () => {
  const gate = createGate(buildUrlset(['/a']));
  const { id } = (
    await server.api.post('/runs', { url: (await startSiteWithSitemap(gate.route)).origin })
  ).body;
  expect(await readJson('cancel', id)).toEqual({ id, success: true });
  expect((await runRunsCommand('get', id, '--wait')).code).toBe(1);

  gate.open();
  const retry = await readJson('retry', id);
  expect(await readJson('get', retry.id, '--wait')).toMatchObject({
    status: 'completed',
    retry_of: id,
  });

  const unknown = randomUUID();
  expect(await runRunsCommand('delete', unknown, id, '--format', 'table')).toMatchObject({
    code: 1,
    stdout: `Deleted ${id}.\n`,
    stderr: expect.stringContaining(unknown),
  });
});

test('a diff and an audit are printed as for local maps', async () => {
  const site = await startSiteWithSitemap(['/a', '/gone']);
  await server.api.map(site.origin);
  site.routes['/sitemap.xml'] = buildUrlset(['/a', '/new']);
  const { id } = await server.api.map(site.origin);
  expect((await runRunsCommand('diff', id, '--format', 'urls')).stdout).toBe(
    `${site.origin}/new\n`,
  );
  expect(await readJson('diff', id)).toMatchObject({ removed: [{ url: `${site.origin}/gone` }] });

  const audited = await server.api.map(site.origin, { followLinks: 'always', checkPages: true });
  expect(await runRunsCommand('audit', audited.id, '--fail-on', 'dead_entry')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`${site.origin}/new`),
  });
});

test('a batch is filtered by outcome, retried with a higher limit, exported and deleted', async () => {
  const sites = [await startSiteWithSitemap(['/a']), await startSiteWithSitemap(['/b', '/c'])];
  const urls = sites.map((site) => site.origin);
  const { body: batch } = await server.api.post('/batches', { urls, config: { limit: 1 } });
  await Promise.all(batch.run_ids.map(server.api.waitForRun));
  const truncated = await readJson('list', '--batch', batch.id, '--outcome', 'failed,truncated');
  expect(truncated.runs).toMatchObject([{ id: batch.run_ids[1] }]);

  const retried = await readJson(
    'retry',
    '--batch',
    batch.id,
    '--outcome',
    'truncated',
    '--limit',
    '9',
  );
  await server.api.waitForRun(retried.run_ids[0]);
  const { stdout } = await runRunsCommand('export', '--batch', batch.id, '--format', 'ndjson');
  expect(stdout.match(/\/[abc]"/g)).toEqual(['/a"', '/b"', '/c"']);
  expect((await runRunsCommand('export', batch.run_ids[0], '--format', 'txt')).stdout).toBe(
    `${urls[0]}/a\n`,
  );

  expect((await runRunsCommand('delete', '--batch', batch.id, batch.run_ids[0])).code).toBe(2);
  expect(await readJson('delete', '--batch', batch.id)).toEqual({ id: batch.id, success: true });
  expect((await server.api.get(`/batches/${batch.id}`)).status).toBe(404);
});

test('reports a missing or invalid API key, and prefers flags to the environment', async () => {
  const keyless = await runCli(['runs', 'list', '--server', server.origin]);
  expect(keyless).toMatchObject({ code: 2, stderr: expect.stringContaining('MAPMILL_API_KEY') });
  const wrong = await runRunsCommand('list', '--api-key', 'wrong');
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('UNAUTHORIZED') });
});
