import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTenant, findClosedOrigin, expectError } from '../../api/support.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { startProxy } from '../../support/proxy.ts';
import { startServer } from '../../support/server.ts';
import { buildPageUrls, buildSiteWithSitemap, startSite, buildUrlset } from '../../support/site.ts';
import { makeCertificate } from '../../support/tls.ts';

const PASSWORD = 'proxy-password';

let directory, server, proxy, sites, recorder;
const recordedUsers = [];

beforeAll(async () => {
  directory = createTempDirectory();
  const { tls, env } = await makeCertificate(directory.path);
  const buildRoutes = (origin) =>
    buildSiteWithSitemap(origin, buildUrlset(buildPageUrls(origin, 3)));
  sites = { http: await startSite(buildRoutes), https: await startSite(buildRoutes, { tls }) };
  proxy = await startProxy({ username: 'me-country-de', password: PASSWORD });

  // tinyproxy knows only fixed user names, so sessions are read from a proxy that only records them.
  recorder = createServer((request, response) => {
    recordedUsers.push(atob(request.headers['proxy-authorization'].slice('Basic '.length)));
    response.writeHead(404).end();
  });
  await once(recorder.listen(0, '127.0.0.1'), 'listening');

  const withUser = (origin, user) => origin.replace('//', `//${user}:${PASSWORD}@`);
  const plans = [
    { name: 'Premium', multiplier: 10, url: withUser(proxy.origin, 'me[-country-{country}]') },
    { name: 'Down', url: withUser(await findClosedOrigin(), 'me') },
    {
      name: 'Sticky',
      url: withUser(`http://127.0.0.1:${recorder.address().port}`, '{session}[-{ttl}]'),
    },
  ];
  server = await startServer({
    ...env,
    MAPMILL_PROXY_PLANS: JSON.stringify(plans),
    MAPMILL_ALLOW_NETWORKS: '127.0.0.1/32',
    MAPMILL_LOG_LEVEL: 'debug',
  });
});

afterAll(async () => {
  await Promise.all([server.stop(), proxy.close(), sites.http.close(), sites.https.close()]);
  recorder.close();
  directory.remove();
});

test.each(['http', 'https'])(
  'a task and a run reach an %s site through their plan',
  async (scheme) => {
    const { origin } = sites[scheme];
    const countProxiedRequests = () =>
      proxy.requests().filter((line) => line.includes(new URL(origin).host)).length;
    const request = { proxy_type: 'PREMIUM', proxy_country: 'DE', attributes: { url: origin } };
    const task = (await server.api.post('/task', request)).body;
    expect(task).toMatchObject({ credits_used: 10, result: { data: { total: 3, credits: 10 } } });
    const afterTask = countProxiedRequests();
    expect(afterTask).toBeGreaterThan(0);

    const run = await server.api.map(origin, { proxy: { type: 'premium', country: 'de' } });
    expect(run).toMatchObject({
      config: { proxy: { type: 'Premium' } },
      result_data: { total: 3 },
    });
    expect(countProxiedRequests()).toBeGreaterThan(afterTask);
  },
);

test.each([
  ['is down', 'http', { type: 'Down' }],
  ['is down', 'https', { type: 'Down' }],
  ['rejects the credentials', 'http', { type: 'Premium', country: 'FR' }],
  ['rejects the credentials', 'https', { type: 'Premium', country: 'FR' }],
])('a proxy that %s fails the %s run, which never connects directly', async (_, scheme, choice) => {
  sites[scheme].requests.length = 0;
  const run = await server.api.map(sites[scheme].origin, { proxy: choice });
  expect(run).toMatchObject({ status: 'failed', error_code: 'PROXY_UNAVAILABLE', credits_used: 0 });
  expect(sites[scheme].requests).toEqual([]);
});

test('the address guard applies to proxied requests', async () => {
  const blockedSite = await startSite({}, { host: '127.0.0.2' });
  const run = await server.api.map(blockedSite.origin, {
    proxy: { type: 'Premium', country: 'DE' },
  });
  await blockedSite.close();
  expect([run.error_code, blockedSite.requests]).toEqual(['ADDRESS_BLOCKED', []]);
});

test('rejects a location for which the plan has no placeholder', async () => {
  const config = { proxy: { type: 'Premium', city: 'Berlin' } };
  const response = await server.api.post('/runs', { url: sites.http.origin, config });
  expectError(response, 400, 'INVALID_ATTRIBUTES', /^config.proxy.city: /);
});

test('proxy_session_id is stable within a workspace, and sessions are otherwise distinct', async () => {
  async function getProxyUser(api, attributes) {
    recordedUsers.length = 0;
    await api.post('/task', {
      proxy_type: 'Sticky',
      attributes: { url: sites.http.origin, ...attributes },
    });
    expect(new Set(recordedUsers).size).toBe(1);
    return recordedUsers[0];
  }
  const other = await createTenant(server);
  const named = { proxy_session_id: 'a:b@c/d', proxy_ttl: 30 };
  const first = await getProxyUser(server.api, named);
  expect(first).toMatch(new RegExp(`^\\w+-30:${PASSWORD}$`));
  expect(await getProxyUser(server.api, named)).toBe(first);
  expect(await getProxyUser(other.api, named)).not.toBe(first);
  expect(await getProxyUser(server.api, {})).not.toBe(await getProxyUser(server.api, {}));
});

test("the proxy's credentials are in no response and no log", async () => {
  const responses = await Promise.all(
    ['/runs?limit=100', '/account'].map((path) => server.api.get(path)),
  );
  const everything = JSON.stringify([responses.map((response) => response.text), server.output]);
  expect(everything).toContain('PROXY_UNAVAILABLE');
  expect(everything).not.toMatch(new RegExp(`${PASSWORD}|me-country`));
});
