import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer, waitUntil } from '../support/server.ts';
import { expectError, startListedSite } from './support.ts';

const PASSWORD = 'seed-password';
const SCHEDULE = { cron: '0 6 * * *' };
let server, api, sites;

beforeAll(async () => {
  [server, ...sites] = await Promise.all([startServer(), ...[1, 1, 1].map(startListedSite)]);
  api = server.api;
});

afterAll(() => Promise.all([server.stop(), ...sites.map((site) => site.close())]));

const addCredentials = ({ origin }, user) => origin.replace('//', `//${user}:${PASSWORD}@`);
const encodeBasic = (user) => `Basic ${btoa(`${user}:${PASSWORD}`)}`;
/** Returns the distinct `Authorization` values that each site received since the last call. */
const takeAuthorizations = () =>
  sites.map(({ requests }) => [
    ...new Set(requests.splice(0).map(({ headers }) => headers.authorization)),
  ]);
const waitForBatch = (id) =>
  waitUntil(async () => {
    const { counts } = (await api.get(`/batches/${id}`)).body;
    return counts.pending + counts.processing === 0;
  });

const callMcpTool = (name, url) =>
  api.post(
    `${server.origin}/mcp`,
    { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: { url } } },
    { accept: 'application/json, text/event-stream' },
  );

test.for([
  [
    'POST /runs',
    async (url) => {
      const request = { url, config: { headers: { authorization: 'Bearer replaced' } } };
      const { body } = await api.post('/runs', request, { 'idempotency-key': 'run' });
      expect(body.config.headers).toEqual({ Authorization: '[hidden]' });
      return api.get(`/runs/${body.id}?wait=50`);
    },
  ],
  ['POST /task', (url) => api.post('/task', { type: 'map', attributes: { url } })],
  ['POST /v2/map', (url) => api.post(`${server.origin}/v2/map`, { url })],
  ['map_site', (url) => callMcpTool('map_site', url)],
  ['audit_site', (url) => callMcpTool('audit_site', url)],
])('%s sends URL credentials as a header, and omits them from its response', async ([, map]) => {
  const { text } = await map(addCredentials(sites[0], 'ann'));
  expect(text).toContain(`${sites[0].origin}/page/0`);
  expect(text).not.toContain(PASSWORD);
  expect(takeAuthorizations()).toEqual([[encodeBasic('ann')], [], []]);
});

test('a batch and its retry send each site only its own credentials', async () => {
  const urls = [
    addCredentials(sites[0], 'ann'),
    addCredentials(sites[1], 'bob'),
    sites[2].origin,
    `http://ann:${PASSWORD}/x@127.0.0.1`,
  ];
  const { id, rejected } = (await api.post('/batches', { urls })).body;
  expect(rejected).toMatchObject([{ index: 3, url: 'http://[hidden]@127.0.0.1' }]);
  const expected = [[encodeBasic('ann')], [encodeBasic('bob')], [undefined]];
  await waitForBatch(id);
  expect(takeAuthorizations()).toEqual(expected);

  const { body } = await api.post(`/batches/${id}/retry`, { outcomes: ['ok'] });
  expect(body.config.headers).toBeUndefined();
  await waitForBatch(id);
  expect(takeAuthorizations()).toEqual(expected);
});

test('a monitor sends URL credentials, and rejects a site that was not given them', async () => {
  const url = addCredentials(sites[0], 'ann');
  for (const other of [sites[1].origin, addCredentials(sites[1], 'bob')]) {
    const response = await api.post('/monitors', { urls: [url, other], schedule: SCHEDULE });
    expectError(response, 400, 'INVALID_ATTRIBUTES', /same credentials/);
    expect(response.text).not.toContain(PASSWORD);
  }

  const { id } = (await api.post('/monitors', { urls: [url], schedule: SCHEDULE, paused: true }))
    .body;
  const update = (urls) => api.call('PATCH', `/monitors/${id}`, { urls });
  const runCheck = async () =>
    waitForBatch((await api.post(`/monitors/${id}/checks`)).body.batch_id);
  expectError(await update([sites[1].origin]), 400, 'INVALID_ATTRIBUTES', /Authorization/);
  expect((await update([addCredentials(sites[1], 'bob')])).body.urls).toEqual([sites[1].origin]);
  await runCheck();
  expect(takeAuthorizations()).toEqual([[], [encodeBasic('bob')], []]);
});

test('the password is in no stored record or log line', async () => {
  const file = join(server.env.MAPMILL_DATA_DIR, 'test.backup');
  await server.admin(['backup', file]);
  const stored = zstdDecompressSync(readFileSync(file)).toString();
  expect(stored).toContain(sites[0].origin);
  expect(stored + server.output.stdout + server.output.stderr).not.toContain(PASSWORD);
});
