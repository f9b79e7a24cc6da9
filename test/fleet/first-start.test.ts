import { execSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startListedSite } from '../api/support.ts';
import { runCli, createTempDirectory, startCli } from '../support/cli.ts';
import { createApiClient, waitUntil, SERVER_ENV, startProcess } from '../support/server.ts';

const directory = createTempDirectory();
// Longer than a socket's path may be.
const dataDir = join(directory.path, "l'été & more ".repeat(8), 'data');
const env = { ...SERVER_ENV, MAPMILL_DATA_DIR: dataDir, MAPMILL_BOOTSTRAP_KEY: '' };
let site;
let server;
let key;

beforeAll(async () => {
  site = await startListedSite(3);
  const interrupted = startCli(['serve'], { env });
  await waitUntil(() => existsSync(join(dataDir, 'postgres/PG_VERSION')));
  interrupted.child.kill('SIGKILL');
  await interrupted.exited;

  const portInUse = await runCli(['serve'], {
    env: { ...env, MAPMILL_PORT: new URL(site.origin).port },
  });
  expect(portInUse).toMatchObject({ code: 1, stderr: expect.stringMatching(/port is in use/) });

  server = await startProcess('serve', env);
  [, key] = /API key: +(\S+)/.exec(server.output.stdout);
});

afterAll(async () => {
  await Promise.all([server.stop(), site.close()]);
  directory.remove();
});

test('the first successful startup prints a valid API key and curl command', async () => {
  const [, url, bearer, body] = /curl (\S+) .*Bearer (\S+)".* -d '(.*)'/.exec(server.output.stdout);
  const request = body.replace('https://example.com', site.origin);

  const response = await createApiClient(server.origin, bearer).post(url, request);
  expect(response.body).toMatchObject({ status: 'completed', result: { data: { total: 3 } } });
  expect(server.output.stderr).not.toContain(key);
});

test('only the owner can access the data directory', () => {
  for (const name of ['socket', 'postgres']) {
    expect(statSync(join(dataDir, name)).mode & 0o077).toBe(0);
  }
});

test('a second server on the data directory exits with 1, and the first keeps running', async () => {
  const second = await runCli(['serve'], { env });
  expect(second.code).toBe(1);
  expect(second.stderr).toContain(`Another mapmill process is using the data directory ${dataDir}`);
  expect((await createApiClient(server.origin, key).map(site.origin)).status).toBe('completed');
});

test('a separate API and admin commands work beside the server', async () => {
  const api = await startProcess('api', env);
  onTestFinished(() => api.stop());
  const created = await runCli(['keys', 'create'], { env });

  const run = await createApiClient(api.origin, created.stdout.trim()).map(site.origin);
  expect(run.status).toBe('completed');
  expect((await runCli(['migrate'], { env })).stdout).toContain('up to date');
});

test('a restart keeps the API key and does not print it', async () => {
  expect(await server.stop('SIGINT')).toMatchObject({ code: 0 });
  server = await startProcess('serve', env);

  expect(server.output.stdout).not.toContain(key);
  expect((await createApiClient(server.origin, key).get('/runs')).status).toBe(200);
});

test("the banner's `keys create` command works from any directory with an empty PATH", async () => {
  const [command] = /MAPMILL_DATA_DIR=.*/.exec(server.output.stdout);
  const created = execSync(command, {
    cwd: '/',
    env: { PATH: '' },
    encoding: 'utf8',
    stdio: 'pipe',
  });
  expect((await createApiClient(server.origin, created.trim()).get('/runs')).status).toBe(200);
});
