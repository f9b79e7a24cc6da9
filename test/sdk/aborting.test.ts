import { getEventListeners } from 'node:events';
import { MapmillClient } from '@mapmill/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { waitUntil } from '../support/server.ts';
import { createGate, startSite } from '../support/site.ts';

async function createClient(routes) {
  const server = await startSite(routes);
  onTestFinished(server.close);
  return { server, client: new MapmillClient({ baseUrl: server.origin, apiKey: 'key' }) };
}

test('an abort signal rejects an active request with its reason', async () => {
  const gate = createGate('{}');
  const { client } = await createClient({ '/api/v1/runs/1?wait=25': gate.route });
  const controller = new AbortController();
  const waiting = client.runs.wait('1', { signal: controller.signal });
  await gate.reached;
  controller.abort('enough');
  await expect(waiting).rejects.toBe('enough');
});

test('an abort signal interrupts the retry delay', async () => {
  const busy = { status: 503, headers: { 'retry-after': '60' } };
  const { client, server } = await createClient({ '/api/v1/account': busy });
  const controller = new AbortController();
  const pending = client.account({ signal: controller.signal });
  await waitUntil(() => server.requests.length > 0);
  controller.abort('enough');
  await expect(pending).rejects.toBe('enough');
  expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
});

test('a download that is abandoned closes its connection', async () => {
  const closed = Promise.withResolvers();
  const streamForever = (_request, response) =>
    response.on('close', closed.resolve).write('https://');
  const { client } = await createClient({ '/api/v1/runs/1/export': streamForever });
  await (await client.runs.export('1')).body.cancel();
  await expect(closed.promise).resolves.toBeUndefined();
});

test('rejects an invalid apiKey or baseUrl without echoing it', () => {
  const badKey = { baseUrl: 'http://127.0.0.1', apiKey: 'secret\nline' };
  expect(() => new MapmillClient(badKey)).toThrow(/^The API key must be one line of ASCII text.$/);
  expect(() => new MapmillClient({ baseUrl: 'localhost:3000' })).toThrow('http or https URL');
});
