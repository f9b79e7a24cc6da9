import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createMigratedDataDirectory } from '../support/data-directory.ts';
import {
  API_KEY,
  createApiClient,
  startProcess,
  startServer,
  waitUntil,
} from '../support/server.ts';
import { createTenant, expectError } from './support.ts';

let server, api, anonymous;

beforeAll(async () => {
  server = await startServer({ MAPMILL_RATE_LIMIT: '60' });
  api = server.api;
  anonymous = createApiClient(server.origin, null);
});

afterAll(() => server.stop());

const createKey = async (...scopes) => (await api.post('/keys', { name: 'A key', scopes })).body;

async function signIn(key, headers = {}) {
  const response = await anonymous.post('/session', { api_key: key }, headers);
  const setCookie = response.headers.get('set-cookie');
  const cookie = { cookie: setCookie.split(';')[0] };
  return { setCookie, cookie, withToken: { ...cookie, 'x-csrf-token': response.body.csrf_token } };
}

test('mapmill keys works while the server runs, and stores only a hash', async () => {
  const created = await server.admin(['keys', 'create', '--name', 'CI', '--scopes', 'runs:read']);
  const key = created.stdout.trim();
  const { body } = await createApiClient(server.origin, key).get('/account');
  expect(body.key).toMatchObject({ name: 'CI', scopes: ['runs:read'] });
  expect((await server.admin(['keys', 'list'])).stdout).toMatch(/CI .* active +runs:read/);

  const files = readdirSync(server.env.MAPMILL_DATA_DIR, { recursive: true, withFileTypes: true });
  const findFilesContaining = (text) =>
    files.filter(
      (file) => file.isFile() && readFileSync(join(file.parentPath, file.name)).includes(text),
    );
  expect(findFilesContaining(body.key.prefix)).not.toEqual([]);
  expect(findFilesContaining(key)).toEqual([]);

  await server.admin(['keys', 'revoke', body.key.id]);
  expectError(await createApiClient(server.origin, key).get('/runs'), 401, 'UNAUTHORIZED');
});

test('a misspelt scope or workspace is a usage error that names the choices', async () => {
  const scope = await server.admin(['keys', 'create', '--scopes', 'read']);
  expect([scope.code, scope.stderr]).toEqual([2, expect.stringContaining('runs:read')]);
  const workspace = await server.admin(['keys', 'list', '--workspace', 'nobody']);
  expect([workspace.code, workspace.stderr]).toEqual([
    2,
    expect.stringContaining('workspaces list'),
  ]);
});

test('a key can neither create nor revoke one with more scopes than its own', async () => {
  const stronger = await createKey('runs:delete');
  const manager = createApiClient(server.origin, (await createKey('keys:manage', 'runs:read')).key);
  const escalation = await manager.post('/keys', { name: 'More', scopes: ['runs:write'] });
  expectError(escalation, 403, 'FORBIDDEN', /runs:write/);
  expectError(await manager.delete(`/keys/${stronger.id}`), 403, 'FORBIDDEN', /runs:delete/);

  const weaker = await manager.post('/keys', { name: 'Less', scopes: ['runs:read'] });
  expect(weaker.status).toBe(201);
  expect((await manager.get('/keys')).text).not.toContain(weaker.body.key);
  expect((await manager.delete(`/keys/${weaker.body.id}`)).status).toBe(200);
});

test('a session reads with its cookie alone, and writes only with its CSRF token', async () => {
  const { setCookie, cookie, withToken } = await signIn(API_KEY);
  expect(setCookie).toMatch(/HttpOnly; SameSite=Strict$/);
  expect(setCookie).not.toContain(API_KEY);
  expect((await anonymous.get('/runs', cookie)).status).toBe(200);

  const body = { name: 'From the dashboard', scopes: ['runs:read'] };
  expectError(await anonymous.post('/keys', body, cookie), 403, 'FORBIDDEN', /X-CSRF-Token/);
  expect((await anonymous.post('/keys', body, withToken)).status).toBe(201);

  await anonymous.call('DELETE', '/session', undefined, withToken);
  expectError(await anonymous.get('/runs', cookie), 401, 'UNAUTHORIZED');
  expect((await anonymous.get('/session', cookie)).body).toEqual({ csrf_token: null });
});

test('returns SESSION_CHANGED for the CSRF token of a replaced session', async () => {
  const [previous, current] = [await signIn(API_KEY), await signIn(API_KEY)];
  const stale = { ...previous.withToken, ...current.cookie };
  expectError(await anonymous.get('/runs', stale), 403, 'SESSION_CHANGED');
  expectError(await anonymous.call('DELETE', '/session', undefined, stale), 403, 'SESSION_CHANGED');
  expect((await anonymous.get('/runs', current.withToken)).status).toBe(200);
});

test('two servers on one host use different session cookies', async () => {
  const other = await startServer();
  onTestFinished(() => other.stop());
  const { headers } = await other.api.post('/session', { api_key: API_KEY });
  const cookies = [headers.get('set-cookie').split(';')[0], (await signIn(API_KEY)).cookie.cookie];
  for (const { origin } of [server, other]) {
    const response = await createApiClient(origin, null).get('/account', {
      cookie: cookies.join('; '),
    });
    expect(response.status).toBe(200);
  }
});

test('a session survives the first restart of an installation without MAPMILL_BOOTSTRAP_KEY', async () => {
  const directory = await createMigratedDataDirectory();
  onTestFinished(directory.remove);
  async function start() {
    const env = { MAPMILL_DATA_DIR: directory.path, MAPMILL_BOOTSTRAP_KEY: '' };
    const started = await startProcess('serve', env);
    onTestFinished(() => started.stop());
    return { ...started, api: createApiClient(started.origin, null) };
  }

  const first = await start();
  const [key] = await waitUntil(() => /\bmm_[\w-]+/.exec(first.output.stdout));
  const { headers } = await first.api.post('/session', { api_key: key });
  await first.stop();

  const cookie = headers.get('set-cookie').split(';')[0];
  expect((await (await start()).api.get('/account', { cookie })).status).toBe(200);
});

test('revoking a key ends its sessions', async () => {
  const { id, key } = await createKey('runs:read');
  const { cookie, setCookie } = await signIn(key, { origin: 'https://maps.test' });
  expect(setCookie).toContain('Secure');
  await api.delete(`/keys/${id}`);
  expectError(await anonymous.get('/runs', cookie), 401, 'UNAUTHORIZED');
});

test('another origin can call with a key, but can neither use the cookie nor sign in by form', async () => {
  const { headers } = await api.get('/account', { origin: 'https://elsewhere.test' });
  expect(headers.get('access-control-allow-origin')).toBe('*');
  expect(headers.get('access-control-allow-credentials')).toBeNull();
  const byForm = await anonymous.post(
    '/session',
    { api_key: API_KEY },
    { 'content-type': 'text/plain' },
  );
  expectError(byForm, 403, 'FORBIDDEN');
});

test('a workspace over MAPMILL_RATE_LIMIT gets 429 with Retry-After, and others are unaffected', async () => {
  const busy = await createTenant(server);
  const responses = await Promise.all(Array.from({ length: 61 }, () => busy.api.get('/account')));
  const rejected = responses.filter((response) => response.status !== 200);
  expect(rejected).toHaveLength(1);
  expectError(rejected[0], 429, 'RATE_LIMIT_EXCEEDED', /60 requests a minute/);
  expect(Number(rejected[0].headers.get('retry-after'))).toBeGreaterThan(0);
  expect((await api.get('/account')).status).toBe(200);
});
