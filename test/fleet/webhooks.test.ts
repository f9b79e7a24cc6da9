import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startHeldSite, startListedSite } from '../api/support.ts';
import { runCli } from '../support/cli.ts';
import { createApiClient, waitUntil } from '../support/server.ts';
import { startSite } from '../support/site.ts';
import { startEmbedded } from './embedded.ts';
import { createRun, readRun } from './support.ts';

let embedded;
let site;
let verifier;

beforeAll(async () => {
  embedded = await startEmbedded({
    MAPMILL_ALLOW_NETWORKS: '127.0.0.1/32',
    MAPMILL_WEBHOOK_RETRY_MS: '20',
  });
  site = await startListedSite(3);
  verifier = new Webhook((await embedded.api.get('/webhook-secret')).body.secret);
});
afterAll(() => Promise.all([embedded.stop(), site.close()]));

/** `respond(response, count)` handles each delivery; `events()` verifies and parses all of them. */
async function startReceiver(respond = (response, _count) => response.end(), options = {}) {
  const deliveries = [];
  async function receive(request, response) {
    deliveries.push({ headers: request.headers, body: await text(request) });
    respond(response, deliveries.length);
  }
  const receiver = await startSite({ '/hook?token=s3cret': receive }, options);
  onTestFinished(receiver.close);
  return {
    deliveries,
    webhook: { url: `${receiver.origin}/hook?token=s3cret` },
    events: () => deliveries.map(({ body, headers }) => verifier.verify(body, headers)),
  };
}

const waitForWebhookStatus = (id, status) =>
  waitUntil(async () => {
    const { webhook } = await readRun(embedded.api, id);
    return webhook.status === status && webhook;
  });

test('a completed run sends one signed event, without its links or header values', async () => {
  const { webhook, events, deliveries } = await startReceiver();
  const config = { headers: { 'x-token': 'header-value' } };
  const id = await createRun(embedded.api, site, { webhook, config });

  expect(await waitForWebhookStatus(id, 'delivered')).toMatchObject({
    attempts: 1,
    last_status_code: 200,
    next_attempt_at: null,
    delivered_at: expect.any(String),
  });
  expect(events()).toMatchObject([
    { type: 'run.completed', data: { id, status: 'completed', result_data: { total: 3 } } },
  ]);
  expect(deliveries[0].body).not.toMatch(/header-value|page\/0/);
  expect(embedded.server.output.stderr).not.toContain('s3cret');
});

test('failed and cancelled runs send their own events', async () => {
  const { webhook, events } = await startReceiver();
  const blocked = await startHeldSite();
  const forbidden = await startSite({}, { host: '127.0.0.2' });
  onTestFinished(() => Promise.all([blocked.close(), forbidden.close()]));

  const cancelledId = await createRun(embedded.api, blocked, { webhook });
  expect((await readRun(embedded.api, cancelledId)).webhook.status).toBe('waiting');
  await embedded.api.post(`/runs/${cancelledId}/cancel`);
  await waitForWebhookStatus(cancelledId, 'delivered');
  const failedId = await createRun(embedded.api, forbidden, { webhook });
  await waitForWebhookStatus(failedId, 'delivered');

  expect(events()).toMatchObject([
    { type: 'run.cancelled', data: { id: cancelledId } },
    { type: 'run.failed', data: { id: failedId, error_code: 'ADDRESS_BLOCKED' } },
  ]);
});

test('a batch sends one event, after its last run', async () => {
  const { api } = embedded;
  const { webhook, events } = await startReceiver();
  const blocked = await startHeldSite();
  onTestFinished(blocked.close);
  const { body: batch } = await api.post('/batches', {
    urls: [site.origin, blocked.origin],
    webhook,
  });
  const readState = async () => (await api.get(`/batches/${batch.id}`)).body.webhook;

  await Promise.all([api.waitForRun(batch.run_ids[0]), blocked.reached]);
  expect(await readState()).toMatchObject({ status: 'waiting' });
  blocked.open();
  await waitUntil(async () => (await readState()).status === 'delivered');
  expect(events()).toMatchObject([
    { type: 'batch.completed', data: { id: batch.id, counts: { completed: 2 } } },
  ]);
});

test('a redirect is not followed, and a 410 ends the attempts', async () => {
  const redirectTarget = await startReceiver();
  const { webhook } = await startReceiver((response, count) => {
    response.writeHead(count === 1 ? 307 : 410, { location: redirectTarget.webhook.url }).end();
  });
  const id = await createRun(embedded.api, site, { webhook });

  expect(await waitForWebhookStatus(id, 'failed')).toMatchObject({
    attempts: 2,
    last_status_code: 410,
  });
  expect(redirectTarget.deliveries).toEqual([]);
});

test('a receiver outside the allowed networks is never called', async () => {
  const { webhook, deliveries } = await startReceiver(undefined, { host: '127.0.0.2' });
  const id = await createRun(embedded.api, site, { webhook });

  expect((await waitForWebhookStatus(id, 'failed')).last_error).toContain('MAPMILL_ALLOW_NETWORKS');
  expect(deliveries).toEqual([]);
});

test('retries a delivery with the same webhook-id after SIGKILL and a restart', async () => {
  let isUp = false;
  const { webhook, events, deliveries } = await startReceiver((response) =>
    isUp ? response.end() : response.destroy(),
  );
  const id = await createRun(embedded.api, site, { webhook });
  await waitUntil(async () => {
    const state = (await readRun(embedded.api, id)).webhook;
    return state.attempts >= 2 && state.status === 'pending' && state.last_error;
  });

  await embedded.server.stop('SIGKILL');
  isUp = true;
  await embedded.restart();

  expect(await waitForWebhookStatus(id, 'delivered')).toMatchObject({ last_error: null });
  expect(events().at(-1)).toEqual(events()[0]);
  expect(new Set(deliveries.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
});

test("sends a URL's credentials as Basic authentication, and hides them from a read-only key", async () => {
  const { api, server } = embedded;
  const receiver = await startReceiver();
  const webhook = { url: receiver.webhook.url.replace('//', '//us%40er:p%C3%A4ss:100%@') };
  const id = await createRun(api, site, { webhook });
  expect(await waitForWebhookStatus(id, 'delivered')).toMatchObject(webhook);
  expect(receiver.deliveries[0].headers.authorization).toBe(
    `Basic ${Buffer.from('us@er:päss:100%').toString('base64')}`,
  );

  const request = { urls: [site.origin], webhook };
  const batch = await api.post('/batches', request);
  const monitor = await api.post('/monitors', { ...request, schedule: { cron: '0 0 29 2 *' } });
  const { key } = (await api.post('/keys', { name: 'reader', scopes: ['runs:read'] })).body;
  const reader = createApiClient(server.origin, key);
  const ids = { runs: id, batches: batch.body.id, monitors: monitor.body.id };
  for (const path of Object.entries(ids).flatMap(([name, id]) => [`/${name}`, `/${name}/${id}`])) {
    const { text } = await reader.get(path);
    expect(text, path).toContain(`"${new URL(webhook.url).origin}/[hidden]"`);
    expect(text, path).not.toMatch(/s3cret|us%40er|\/hook/);
  }
});

test("schedules the next attempt after the receiver's Retry-After", async () => {
  const { webhook } = await startReceiver((response) => {
    response.writeHead(429, { 'retry-after': '3600' }).end();
  });
  const startedAt = Date.now();
  const id = await createRun(embedded.api, site, { webhook });
  const state = await waitUntil(async () => {
    const run = await readRun(embedded.api, id);
    return run.webhook.last_status_code && run.webhook;
  });
  expect(state).toMatchObject({ status: 'pending', attempts: 1 });
  expect(Date.parse(state.next_attempt_at)).toBeGreaterThan(startedAt + 3_600_000);
});

test('after --new-webhook-secret, signs with both secrets until the previous one expires', async () => {
  const { api, env } = embedded;
  const { webhook, deliveries } = await startReceiver();
  const previous = verifier;
  await runCli(['workspaces', 'set', 'default', '--new-webhook-secret'], { env });
  verifier = new Webhook((await api.get('/webhook-secret')).body.secret);

  await waitForWebhookStatus(await createRun(api, site, { webhook }), 'delivered');
  await embedded.query(`UPDATE workspaces SET previous_webhook_secret_expires_at =
    previous_webhook_secret_expires_at - interval '24 hours'`);
  await waitForWebhookStatus(await createRun(api, site, { webhook }), 'delivered');

  const [during, after] = deliveries.map(({ body, headers }) => [body, headers]);
  expect(previous.verify(...during)).toEqual(verifier.verify(...during));
  expect(verifier.verify(...after)).toMatchObject({ type: 'run.completed' });
  expect(() => previous.verify(...after)).toThrow('No matching signature');
});
