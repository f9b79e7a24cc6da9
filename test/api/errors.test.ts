import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { API_KEY, createApiClient, startServer } from '../support/server.ts';
import { startSite } from '../support/site.ts';
import { createTenant, expectError, startListedSite } from './support.ts';

let server, site, api;

beforeAll(async () => {
  site = await startListedSite(3);
  server = await startServer({
    MAPMILL_ALLOW_NETWORKS: '127.0.0.1/32',
    MAPMILL_MCP_ORIGINS: 'https://App.test:443/, chrome-extension://abc',
  });
  api = server.api;
});

afterAll(() => Promise.all([server.stop(), site.close()]));

test('returns 401 for a missing or unknown API key', async () => {
  expectError(
    await createApiClient(server.origin, null).get('/runs'),
    401,
    'UNAUTHORIZED',
    /Bearer/,
  );
  expectError(
    await createApiClient(server.origin, 'nope').get('/runs'),
    401,
    'UNAUTHORIZED',
    /unknown/,
  );
});

test('accepts an API key in X-API-Key', async () => {
  const response = await createApiClient(server.origin, null).get('/runs', {
    'x-api-key': API_KEY,
  });
  expect(response.status).toBe(200);
});

test('returns 403 with the name of the missing scope', async () => {
  const { body } = await api.post('/keys', { name: 'keys only', scopes: ['keys:manage'] });
  const limited = createApiClient(server.origin, body.key);
  const id = randomUUID();
  const calls = [
    ['POST', '/runs', 'runs:write'],
    ['POST', '/task', 'runs:write'],
    ['POST', '/batches', 'runs:write'],
    ['POST', `${server.origin}/v2/map`, 'runs:write'],
    ['GET', '/webhook-secret', 'runs:write'],
    ['GET', '/runs', 'runs:read'],
    ['GET', `/runs/${id}/export`, 'runs:read'],
    ['POST', `/runs/${id}/cancel`, 'runs:cancel'],
    ['POST', `/batches/${id}/cancel`, 'runs:cancel'],
    ['POST', `/runs/${id}/retry`, 'runs:retry'],
    ['DELETE', `/runs/${id}`, 'runs:delete'],
  ];
  for (const [method, path, scope] of calls) {
    expectError(await limited.call(method, path), 403, 'FORBIDDEN', new RegExp(scope));
  }
});

test("returns 404 for another workspace's run or batch on every path", async () => {
  const { id } = await api.map(site.origin);
  const batch = (await api.post('/batches', { urls: [site.origin] })).body;
  const other = await createTenant(server);
  const own = await other.api.map(site.origin);

  for (const path of ['', '/links', '/export', '/diff', '/results']) {
    expectError(await other.api.get(`/runs/${id}${path}`), 404, 'RUN_NOT_FOUND');
  }
  expectError(await other.api.get(`/runs/${own.id}/diff?against=${id}`), 404, 'RUN_NOT_FOUND');
  expectError(await other.api.post(`/runs/${id}/cancel`), 404, 'RUN_NOT_FOUND');
  expectError(await other.api.post(`/runs/${id}/retry`), 404, 'RUN_NOT_FOUND');
  expectError(await other.api.delete(`/runs/${id}`), 404, 'RUN_NOT_FOUND');
  expectError(await other.api.get(`/task/${id}`), 404, 'TASK_NOT_FOUND');
  expectError(await other.api.get(`/batches/${batch.id}`), 404, 'BATCH_NOT_FOUND');
  expectError(await other.api.post(`/batches/${batch.id}/cancel`), 404, 'BATCH_NOT_FOUND');
  expect((await other.api.get(`/runs?batch_id=${batch.id}`)).body).toMatchObject({ total: 0 });
  expect((await other.api.get('/runs')).body.runs.map((run) => run.id)).toEqual([own.id]);
});

test('returns 404 with an explanation for an id that is not a UUID', async () => {
  expectError(await api.get('/runs/42'), 404, 'RUN_NOT_FOUND', /UUID/);
  expectError(await api.post('/runs/%00/cancel'), 404, 'RUN_NOT_FOUND', /UUID/);
  expectError(await api.get('/task/x'), 404, 'TASK_NOT_FOUND', /UUID/);
  expectError(await api.get('/runs/%E0%A4%A'), 400, 'INVALID_ATTRIBUTES');
});

test.each([
  ['{"url": ', /not valid JSON/],
  ['url=example.test', /not valid JSON/],
  ['[]', /must be an object/],
  ['null', /must be an object/],
  [undefined, /JSON body|url: is required/],
  [{}, /^url: is required/],
  [{ url: 'ftp://a.test' }, /^url: must be an http or https URL/],
  [{ url: 'not a url' }, /^url: must be a valid URL/],
  [{ url: 'me@a.test' }, /^url: must not contain credentials/],
  [{ url: 'a.test/\ud800' }, /^url: /],
  [{ url: 'a.test', type: 'crawl' }, /^type: must be one of: map/],
  [{ url: 'a.test', limit: 5 }, /^limit: is not a known field/],
  [{ url: 'a.test', config: { limt: 5 } }, /^config.limt: is not a known field/],
  [{ url: 'a.test', config: { limit: 0 } }, /^config.limit: must be at least 1/],
  [{ url: 'a.test', config: { limit: 100_001 } }, /^config.limit: must be at most 100000/],
  [{ url: 'a.test', config: { limit: '5' } }, /^config.limit: must be a/],
  [{ url: 'a.test', config: { timeout: 999 } }, /^config.timeout: must be at least 1000/],
  [{ url: 'a.test', config: { maxSitemaps: 10_001 } }, /^config.maxSitemaps: /],
  [{ url: 'a.test', config: { search: ' ' } }, /^config.search: must not be empty/],
  [{ url: 'a.test', config: { search: 'a\0b' } }, /^config.search: must be valid text/],
  [{ url: 'a.test', config: { includePaths: ['a', '(?=b)'] } }, /^config.includePaths.1: .*RE2/],
  [{ url: 'a.test', config: { modifiedSince: 'May' } }, /^config.modifiedSince: .*ISO 8601/],
  [{ url: 'a.test', config: { headers: { Host: 'x' } } }, /^config.headers.Host: /],
  [{ url: 'a.test', config: { headers: { A: 'x\r\nB: y' } } }, /^config.headers.A: /],
  [{ url: 'a.test', webhook: { url: 'hooks.test' } }, /^webhook.url: /],
])('POST /runs rejects the body %j with a specific message', async (body, message) => {
  expectError(await api.post('/runs', body), 400, 'INVALID_ATTRIBUTES', message);
});

test.each([
  'page=0',
  'limit=1001',
  'limit=ten',
  'status=done',
  'batch_id=1',
  'batch_id=',
  'q=%00',
  'sort=url',
])('GET /runs rejects the query %s and names the parameter', async (query) => {
  const field = new RegExp(`^${query.split('=')[0]}: `);
  expectError(await api.get(`/runs?${query}`), 400, 'INVALID_ATTRIBUTES', field);
});

test('does not echo invalid JSON, which may contain a secret', async () => {
  const response = await api.post('/runs', '{"config":{"headers":{"a": hunter2}}}');
  expect(response.text).not.toContain('hunter2');
});

test('parses a JSON body with any Content-Type and a byte order mark', async () => {
  const body = `\uFEFF${JSON.stringify({ url: site.origin })}`;
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  expect((await api.post('/runs', body, headers)).body.status).toBe('pending');
});

test('unknown paths, wrong methods, oversized bodies and invalid HTTP return the standard error body', async () => {
  expectError(await api.get('/nothing', { accept: 'text/html' }), 404, 'NOT_FOUND');
  expectError(await api.get(`${server.origin}/metrics`), 404, 'NOT_FOUND');
  const put = await api.call('PUT', '/runs');
  expectError(put, 405, 'METHOD_NOT_ALLOWED');
  expect(put.headers.get('allow')).toBe('POST, GET');
  expectError(await api.post('/runs', { url: 'x'.repeat(2 ** 21) }), 413, 'PAYLOAD_TOO_LARGE');

  const socket = connect(Number(new URL(server.origin).port), '127.0.0.1');
  await once(socket, 'connect');
  socket.write('GET /\x01 HTTP/9\r\n\r\n');
  const [head, body] = (await text(socket)).split('\r\n\r\n');
  expect(head).toMatch(/^HTTP\/1.1 400/);
  expect(JSON.parse(body)).toMatchObject({ success: false, code: 'INVALID_ATTRIBUTES' });
});

const listMcpTools = (headers) =>
  api.post(
    `${server.origin}/mcp`,
    { jsonrpc: '2.0', id: 1, method: 'tools/list' },
    { accept: 'application/json, text/event-stream', ...headers },
  );

test.for([
  undefined,
  'http://localhost:6274',
  'http://[::1]:3000',
  'https://app.test',
  'chrome-extension://abc',
])('/mcp accepts the Origin %s', async (origin) => {
  expect((await listMcpTools(origin && { origin })).text).toContain('map_site');
});

test.for([
  'https://other.test',
  'http://app.test',
  'https://app.test:8443',
  'http://localhost.other.test',
  'null',
  '',
])('/mcp rejects the Origin %j with 403, for every method and path variant', async (origin) => {
  expectError(await listMcpTools({ origin }), 403, 'FORBIDDEN', /MAPMILL_MCP_ORIGINS/);
  const anonymous = createApiClient(server.origin, null);
  for (const [method, path] of [
    ['GET', '/mcp'],
    ['OPTIONS', '/mcp'],
    ['POST', '/MCP/'],
  ]) {
    expectError(
      await anonymous.call(method, server.origin + path, undefined, { origin }),
      403,
      'FORBIDDEN',
    );
  }
});

test('a private address fails the run unless the operator allows it', async () => {
  const blockedSite = await startSite({}, { host: '127.0.0.2' });
  const run = await api.map(blockedSite.origin);
  await blockedSite.close();
  expect(run).toMatchObject({ status: 'failed', error_code: 'ADDRESS_BLOCKED', credits_used: 0 });
  expect(blockedSite.requests).toEqual([]);
});

test('mapmill pause rejects new runs until resume, and keeps existing runs readable', async () => {
  const { id } = await api.map(site.origin);
  await server.admin(['pause']);
  expectError(await api.post('/runs', { url: site.origin }), 503, 'ENGINE_UNAVAILABLE');
  expect((await api.get(`/runs/${id}`)).status).toBe(200);
  await server.admin(['resume']);
  expect((await api.map(site.origin)).status).toBe('completed');
});

test.for([
  [
    'nested 3,000,000 deep',
    `${'['.repeat(3e6)}${']'.repeat(3e6)}`,
    /^urls: must be nested at most 16/,
  ],
  ['of 3,000,000 items', `[${'0,'.repeat(3e6)}0]`, /^urls: is too long/],
])('rejects a list %s without echoing it', async ([, urls, message]) => {
  const response = await api.post('/batches', `{"config":{"search":"[\\"["},"urls":${urls}}`);
  expectError(response, 400, 'INVALID_ATTRIBUTES', message);
  expect(response.text.length).toBeLessThan(500);
});

test('truncates rejected URLs to 200 characters', async () => {
  const { body } = await api.post('/batches', { urls: ['['.repeat(1e6), { a: 'b'.repeat(1e6) }] });
  expect(body.rejected.map(({ url }) => url.length)).toEqual([200, 200]);
});

test('POST /task and /map report a missing `attributes` field', async () => {
  for (const path of ['/task', '/map']) {
    const response = await api.post(path, { proxy_type: 'basic', url: 'https://example.com' });
    expectError(response, 400, 'INVALID_ATTRIBUTES', /^attributes: is required/);
  }
});
