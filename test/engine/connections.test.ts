// An injected resolver maps every host name in this file to a test server on loopback.
import { CrawlerClient } from '@mapmill/crawler';
import { AddressGuard, postGuarded } from '@mapmill/http';
import { expect, onTestFinished, test } from 'vitest';
import {
  buildHtmlPage,
  buildRobotsTxt,
  buildSitemapIndex,
  startSite,
  buildUrlset,
} from '../support/site.ts';
import { AB, SITE, redirect, startWeb, withSitemap } from './web.ts';

const allowNetworks = ['127.0.0.1/32'];

async function startTestSite(routes = {}, host = '127.0.0.1') {
  const site = await startSite(routes, { host });
  onTestFinished(() => site.close());
  return Object.assign(site, { port: new URL(site.origin).port });
}

const createResolver = (names) => async (name) => {
  if (names[name]) return names[name];
  throw Object.assign(new Error('not found'), { code: 'ENOTFOUND' });
};

test.each([
  '127.0.0.1',
  '127.1',
  '2130706433',
  '0x7f000001',
  '0177.0.0.1',
  '127.0.0.1.',
  '[::ffff:127.0.0.1]',
  'inside.test',
])('rejects a seed at %s without connecting', async (host) => {
  const site = await startTestSite();
  const client = new CrawlerClient({ resolver: createResolver({ 'inside.test': ['127.0.0.1'] }) });
  await expect(client.map(`http://${host}:${site.port}`)).rejects.toMatchObject({
    code: 'ADDRESS_BLOCKED',
  });
  await expect(
    client.map(SITE, { sitemap: `http://${host}:${site.port}/m.xml` }),
  ).rejects.toMatchObject({ code: 'ADDRESS_BLOCKED' });
  expect(site.requests).toEqual([]);
});

test.each([{ allowNetworks }, { allowSeedHost: true }])(
  'with %o, redirects and child sitemaps stay guarded',
  async (options) => {
    const inside = await startTestSite({}, '127.0.0.2');
    const site = await startTestSite({
      '/': redirect(inside.origin),
      '/robots.txt': buildRobotsTxt('/sitemap.xml', `${inside.origin}/declared.xml`),
      '/sitemap.xml': buildSitemapIndex([
        `http://inside.test:${inside.port}/child.xml`,
        '/hop.xml',
        '/pages.xml',
      ]),
      '/hop.xml': redirect(`http://0x7f000002:${inside.port}/`),
      '/pages.xml': buildUrlset(['/a']),
    });
    const resolver = createResolver({ 'inside.test': ['127.0.0.2'] });
    const result = await new CrawlerClient({ ...options, resolver }).map(site.origin);
    expect(result).toMatchObject({ total: 1, truncated_by: 'error' });
    expect(
      result.warnings.filter((warning) => warning.includes('not a public address')),
    ).toHaveLength(4);
    expect(inside.requests).toEqual([]);
  },
);

test('connects to the address that was checked, if the DNS record changes', async () => {
  const withConnectionClose = (body) => ({ headers: { connection: 'close' }, body });
  const site = await startTestSite({
    '/robots.txt': withConnectionClose(buildRobotsTxt('/m.xml')),
    '/m.xml': withConnectionClose(buildUrlset(['/a'])),
  });
  const resolutions = [['127.0.0.2', '127.0.0.1']];
  const client = new CrawlerClient({
    allowNetworks,
    resolver: async () => resolutions.pop() ?? ['127.0.0.2'],
  });
  const seed = `http://shifty.test:${site.port}`;
  expect((await client.map(seed)).total).toBe(1);
  await expect(client.map(seed)).rejects.toMatchObject({ code: 'ADDRESS_BLOCKED' });
});

test('checks the addresses of a proxied host if proxyResolvesNames is false', async () => {
  const resolver = createResolver({
    'site.test': ['127.0.0.1'],
    'mixed.test': ['127.0.0.1', '127.0.0.2'],
  });
  const { client, server } = await startWeb(withSitemap(buildUrlset(AB)), {
    proxyResolvesNames: false,
    allowNetworks,
    resolver,
  });
  await expect(client.map('http://mixed.test')).rejects.toMatchObject({ code: 'ADDRESS_BLOCKED' });
  expect(server.requests).toEqual([]);
  expect((await client.map(SITE)).total).toBe(2);
});

test('fails with PROXY_UNAVAILABLE, and never connects directly, if the proxy is down or returns 407', async () => {
  const site = await startTestSite();
  const rejecting = await startTestSite({ '/': { status: 407 }, '/robots.txt': { status: 407 } });
  const down = await startTestSite();
  await down.close();
  for (const { port } of [down, rejecting]) {
    const proxyUrl = `http://me:s%40cret@127.0.0.1:${port}`;
    const error = await new CrawlerClient({ allowNetworks })
      .map(site.origin, { proxyUrl })
      .catch((thrown) => thrown);
    expect(error.code).toBe('PROXY_UNAVAILABLE');
    expect(error.message).not.toContain('cret');
  }
  expect(rejecting.requests[0].headers['proxy-authorization']).toBe(`Basic ${btoa('me:s@cret')}`);
  expect(site.requests).toEqual([]);
});

test('SITE_UNREACHABLE names the connection or DNS error', async () => {
  const down = await startTestSite();
  await down.close();
  const client = new CrawlerClient({ allowNetworks, resolver: createResolver({}) });
  await expect(client.map(down.origin)).rejects.toMatchObject({
    code: 'SITE_UNREACHABLE',
    message: expect.stringContaining('refused'),
  });
  await expect(client.map('gone.test', { respectRobotsTxt: true })).rejects.toMatchObject({
    code: 'SITE_UNREACHABLE',
    message: expect.stringContaining('not found'),
  });
});

test('maps the www host if the bare host is unreachable, and reports seed_replaced', async () => {
  const site = await startTestSite({ '/': buildHtmlPage('<a href="/a">A</a>') });
  const client = new CrawlerClient({
    allowNetworks,
    resolver: createResolver({ 'www.site.test': ['127.0.0.1'] }),
  });
  expect(await client.map(`${SITE}:${site.port}`)).toMatchObject({
    url: `http://www.site.test:${site.port}/`,
    total: 1,
    diagnostics: [{ code: 'seed_replaced' }, { code: 'coverage_limited' }],
  });
});

test('falls back to http only for a seed without a scheme, and then sends no headers', async () => {
  // This proxy does not implement CONNECT, so https fails.
  const { client, server } = await startWeb(withSitemap(buildUrlset(AB)));
  const result = await client.map('site.test', { headers: { authorization: 'secret' } });
  expect(result).toMatchObject({
    url: `${SITE}/`,
    total: 2,
    diagnostics: [{ code: 'seed_replaced' }],
  });
  expect(server.requests.filter((request) => request.headers.authorization)).toEqual([]);
  await expect(client.map('https://site.test')).rejects.toMatchObject({ code: 'SITE_UNREACHABLE' });
});

test('a guarded POST follows no redirect and reaches no blocked address', async () => {
  const site = await startTestSite({ '/hook': redirect('/elsewhere', 307) });
  const post = (url, guard) =>
    postGuarded(url, { guard, headers: {}, body: '{}', timeoutMs: 20_000 });
  const strict = new AddressGuard({ resolver: createResolver({ 'hook.test': ['127.0.0.1'] }) });
  expect(await post(`${site.origin}/hook`, new AddressGuard({ allowNetworks }))).toEqual({
    statusCode: 307,
  });
  await expect(post(`${site.origin}/hook`, strict)).rejects.toMatchObject({
    code: 'ADDRESS_BLOCKED',
  });
  await expect(post(`http://hook.test:${site.port}/hook`, strict)).rejects.toMatchObject({
    code: 'ADDRESS_BLOCKED',
  });
  expect(site.requests).toHaveLength(1);
});
