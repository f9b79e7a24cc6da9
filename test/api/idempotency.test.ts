import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { createTenant, expectError, startListedSite } from './support.ts';

let server, site, api;

beforeAll(async () => {
  site = await startListedSite(3);
  server = await startServer();
  api = server.api;
});

afterAll(() => Promise.all([server.stop(), site.close()]));

const withKey = (value) => ({ 'idempotency-key': value });
const countRuns = async () => (await api.get('/runs')).body.total;

test('every endpoint that creates runs returns the same run for the same Idempotency-Key', async () => {
  const url = site.origin;
  const { id } = await api.map(url);
  const creates = [
    ['/runs', { url }],
    ['/map', { url }],
    ['/task', { attributes: { url } }],
    ['/batches', { urls: [url, 'no good'] }],
    [`/runs/${id}/retry`, undefined],
    [`${server.origin}/v1/map`, { url }],
    [`${server.origin}/v2/map`, { url }],
  ];
  for (const [path, body] of creates) {
    const before = await countRuns();
    const first = await api.post(path, body, withKey(path));
    const second = await api.post(path, body, withKey(path));
    expect([second.status, second.body.id]).toEqual([first.status, first.body.id]);
    expect(second.body.rejected).toEqual(first.body.rejected);
    expect(await countRuns()).toBe(before + 1);
  }
});

test('field order and explicit defaults do not change the request fingerprint', async () => {
  const url = site.origin;
  const first = await api.post(
    '/runs',
    { url, config: { headers: { a: '1', b: '2' } } },
    withKey('order'),
  );
  await api.waitForRun(first.body.id);
  const config = { limit: 5000, headers: { b: '2', a: '1' } };
  const second = await api.post('/map', { config, type: 'map', url }, withKey('order'));
  expect(second.body).toMatchObject({ id: first.body.id, status: 'completed' });
  expect(second.body.result_data.links).toHaveLength(3);
});

test('returns 422 for a different request with the same key', async () => {
  const url = site.origin;
  await api.post('/runs', { url, config: { headers: { a: '1' } } }, withKey('used'));
  const others = [
    ['/runs', { url }],
    ['/runs', { url, config: { headers: { a: '2' } } }],
    ['/batches', { urls: [url], config: { headers: { a: '1' } } }],
  ];
  for (const [path, body] of others) {
    expectError(await api.post(path, body, withKey('used')), 422, 'IDEMPOTENCY_KEY_REUSED');
  }
});

test('a key belongs to its workspace, and a replay needs no credits', async () => {
  const other = await createTenant(server, { credits: 1 });
  const body = { url: site.origin };
  const ours = await api.post('/runs', body, withKey('shared'));
  const theirs = await other.api.post('/runs', body, withKey('shared'));
  expect(theirs.body.id).not.toBe(ours.body.id);
  expectError(await other.api.post('/runs', body), 402, 'INSUFFICIENT_CREDITS');
  expect((await other.api.post('/runs', body, withKey('shared'))).body.id).toBe(theirs.body.id);
});

test('a replay of a deleted run returns 409, and the next request creates a new run', async () => {
  const body = { attributes: { url: site.origin } };
  const { id } = (await api.post('/task', body, withKey('deleted'))).body;
  await api.delete(`/runs/${id}`);
  expectError(
    await api.post('/task', body, withKey('deleted')),
    409,
    'TASK_ALREADY_EXISTS',
    /again/,
  );
  expect((await api.post('/task', body, withKey('deleted'))).body.status).toBe('completed');
});

test('a replay of a deleted batch returns 409, and the next request creates a new batch', async () => {
  const create = () => api.post('/batches', { urls: [site.origin] }, withKey('deleted batch'));
  await api.delete(`/batches/${(await create()).body.id}`);
  expectError(await create(), 409, 'TASK_ALREADY_EXISTS', /new batch/);
  expect((await api.get(`/batches/${(await create()).body.id}`)).body.total).toBe(1);
});

test('a key may be 255 characters long', async () => {
  const body = { url: site.origin };
  expect((await api.post('/runs', body, withKey('k'.repeat(255)))).status).toBe(200);
  const tooLong = await api.post('/runs', body, withKey('k'.repeat(256)));
  expectError(tooLong, 400, 'INVALID_ATTRIBUTES', /^Idempotency-Key: /);
});
