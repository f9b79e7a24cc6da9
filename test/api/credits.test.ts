import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../support/server.ts';
import {
  createTenant,
  findClosedOrigin,
  expectError,
  startHeldSite,
  startListedSite,
} from './support.ts';

let server, site;

beforeAll(async () => {
  site = await startListedSite(3);
  server = await startServer({ MAPMILL_PROXY_PLANS: '[{"name":"Thrifty","multiplier":0.1}]' });
});

afterAll(() => Promise.all([server.stop(), site.close()]));

const getCredits = async (api) => (await api.get('/credits')).body;

test('charges a completed map even if empty, and refunds a failed or cancelled map once', async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const { api } = await createTenant(server, { credits: 5 });

  const empty = await api.map(site.origin, { search: 'absent' });
  const failed = await api.map(await findClosedOrigin());
  const cancelled = (await api.post('/runs', { url: gatedSite.origin })).body;
  await api.post(`/runs/${cancelled.id}/cancel`);
  await api.post(`/runs/${cancelled.id}/cancel`);
  for (const { id } of [empty, failed]) await api.delete(`/runs/${id}`);

  const { balance, entries, usage } = await getCredits(api);
  expect(entries.map((entry) => [entry.kind, entry.amount, entry.run_id]).toReversed()).toEqual([
    ['grant', 5, null],
    ['charge', -1, empty.id],
    ['charge', -1, failed.id],
    ['refund', 1, failed.id],
    ['charge', -1, cancelled.id],
    ['refund', 1, cancelled.id],
  ]);
  expect(balance).toBe(4);
  expect(usage).toEqual([{ date: empty.created_at.slice(0, 10), runs: 1, credits: 1 }]);
});

test("a workspace's default plan sets the price, and fractions add up exactly", async () => {
  const { api } = await createTenant(server, { credits: 0.3, flags: ['--proxy-plan', 'THRIFTY'] });
  expectError(
    await api.post('/runs', { url: site.origin, config: { proxy: { type: 'basic' } } }),
    402,
    'INSUFFICIENT_CREDITS',
  );
  for (let count = 0; count < 3; count += 1) {
    expect((await api.map(site.origin)).credits_used).toBe(0.1);
  }
  expect((await getCredits(api)).balance).toBe(0);
});

test('a run from before the first grant is not refunded into the new balance', async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const { api } = server;
  const { id } = (await api.post('/runs', { url: gatedSite.origin })).body;
  expect(await getCredits(api)).toMatchObject({ balance: null, entries: [], usage: [{ runs: 1 }] });

  await server.admin(['workspaces', 'grant', 'default', '3', '--note', 'January']);
  await api.post(`/runs/${id}/cancel`);
  expect(await getCredits(api)).toMatchObject({ balance: 3, entries: [{ note: 'January' }] });
});

test('the workspaces commands show a balance, deduct credits and disable metering', async () => {
  const { name, api } = await createTenant(server, { credits: 2 });
  const overdrawn = await server.admin(['workspaces', 'grant', name, '-3']);
  expect([overdrawn.code, overdrawn.stderr]).toEqual([2, expect.stringContaining('below 0')]);
  expect((await server.admin(['workspaces', 'grant', name, '-2'])).stdout).toBe('Balance: 0\n');
  expect((await server.admin(['workspaces', 'credits', name])).stdout).toMatch(/grant +-2/);

  await server.admin(['workspaces', 'set', name, '--unmetered']);
  expect((await api.map(site.origin)).status).toBe('completed');
});
