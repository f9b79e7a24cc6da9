import { json } from 'node:stream/consumers';
import { API_ERROR_STATUS, WEBHOOK_EVENT_SCHEMAS } from '@mapmill/contracts';
import { MapmillClient } from '@mapmill/sdk';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { API_KEY, createApiClient, startServer } from '../support/server.ts';
import { buildUrlset, startSite } from '../support/site.ts';
import { findClosedOrigin, startHeldSite, startListedSite } from './support.ts';

let server, anonymous, document;

beforeAll(async () => {
  server = await startServer({ MAPMILL_MAX_LIMIT: '250000' });
  anonymous = createApiClient(server.origin, null);
  document = await anonymous.get(`${server.origin}/openapi.json`);
});

afterAll(() => server.stop());

test('every documented operation exists, and requires a key exactly if it declares security', async () => {
  for (const [path, operations] of Object.entries(document.body.paths)) {
    for (const [method, { security, responses }] of Object.entries(operations)) {
      const { status } = await anonymous.call(
        method.toUpperCase(),
        server.origin + path.replace('{id}', 'x'),
      );
      expect(status === 401, `${method} ${path}`).toBe(security.length > 0);
      expect(responses).toHaveProperty(String(status));
    }
  }
});

test('every reference resolves, and every error code is on some operation', () => {
  expect(document.body.openapi).toBe('3.1.0');
  const referenced = new Set(
    Array.from(document.text.matchAll(/"\$ref":"([^"]*)"/g), (match) => match[1]),
  );
  const defined = Object.keys(document.body.components.schemas).map(
    (name) => `#/components/schemas/${name}`,
  );
  expect(referenced).toEqual(new Set(defined));
  for (const code of Object.keys(API_ERROR_STATUS).filter(
    (name) => !/^(NOT_FOUND|METHOD)/.test(name),
  )) {
    expect(JSON.stringify(document.body.paths)).toContain(code);
  }
});

test("the document contains this server's limits", () => {
  const { CreateRunRequest, RunConfig } = document.body.components.schemas;
  expect(CreateRunRequest.required).toEqual(['url']);
  expect(RunConfig.properties.limit).toMatchObject({
    description: expect.stringContaining('5000, or the maximum for a crawl'),
    maximum: 250_000,
  });
});

test('the overrides of a retry list every option, and have no defaults', () => {
  const { RunConfig, RunConfigChanges } = document.body.components.schemas;
  expect(Object.keys(RunConfigChanges.properties)).toEqual(Object.keys(RunConfig.properties));
  expect(JSON.stringify(RunConfigChanges)).not.toContain('"default":');
});

test('every webhook has exactly the headers and fields that the document describes', async () => {
  const { api } = server;
  const events = new Map();
  const receiver = await startSite({
    '/': async (request, response) => {
      const body = await json(request);
      events.set(body.type, { body, headers: request.headers });
      response.end();
    },
  });
  const [site, blockedSite] = await Promise.all([startListedSite(1), startHeldSite()]);
  onTestFinished(() => Promise.all([receiver.close(), site.close(), blockedSite.close()]));
  const webhook = { url: receiver.origin };
  const createRun = async (url) => (await api.post('/runs', { url, webhook })).body.id;

  await createRun(site.origin);
  await createRun(await findClosedOrigin());
  await api.post(`/runs/${await createRun(blockedSite.origin)}/cancel`);
  await api.post('/batches', { urls: [site.origin], webhook });
  const schedule = { cron: '0 6 1 1 *' };
  const { id } = (await api.post('/monitors', { urls: [site.origin], schedule, webhook })).body;
  const { monitors } = new MapmillClient({ baseUrl: server.origin, apiKey: API_KEY });
  const runCheck = async () => monitors.waitForCheck(id, (await monitors.check(id)).id);
  await runCheck();
  site.routes['/sitemap.xml'] = buildUrlset(['/page/0', '/new']);
  await runCheck();
  await site.close();
  await runCheck();

  const { webhooks } = document.body;
  await expect
    .poll(() => new Set(events.keys()), { timeout: 30_000 })
    .toEqual(new Set(Object.keys(webhooks)));
  for (const schema of WEBHOOK_EVENT_SCHEMAS) {
    const { body, headers } = events.get(schema.shape.type.value);
    // Parsing removes undocumented fields.
    expect(schema.parse(body)).toEqual(body);
    for (const { name } of webhooks[body.type].post.parameters)
      expect(headers).toHaveProperty(name);
  }
});

test('/docs/ redirects to /docs', async () => {
  const { headers } = await fetch(`${server.origin}/docs/`, { redirect: 'manual' });
  expect(headers.get('location')).toBe('/docs');
});

test('the reference page and the dashboard are served under a strict policy, from this host alone', async () => {
  for (const path of ['/docs', '/', '/runs/maps']) {
    const page = await anonymous.get(server.origin + path, { accept: 'text/html' });
    expect(page.headers.get('content-type')).toMatch(/^text\/html/);
    expect(page.headers.get('content-security-policy')).toMatch(
      /^default-src 'none';script-src 'self';/,
    );
    expect(page.text).not.toMatch(/(src|href)="(https?:)?\/\//);
  }
});
