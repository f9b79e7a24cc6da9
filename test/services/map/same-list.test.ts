import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { buildConfigFlag, mapJson } from '../../map/map-command.ts';
import { getCleanEnvironment, ROOT, createTempDirectory } from '../../support/cli.ts';
import { startProxy } from '../../support/proxy.ts';
import { startServer } from '../../support/server.ts';
import * as web from '../../support/site.ts';
import { makeCertificate } from '../../support/tls.ts';

const LIBRARY = process.env.TEST_FROM_SOURCE ? 'apps/cli/src/library.ts' : 'dist/index.js';
const OPTIONS = { excludePaths: ['^/page/1$'], limit: 4500 };

const buildRoutes = (origin) => ({
  ...web.buildSiteWithSitemap(
    origin,
    web.buildSitemapIndex([`${origin}/1.xml.gz`, `${origin}/moved.xml`]),
  ),
  '/': web.buildHtmlPage('<a href="/contact#form">Contact</a><a href="/page/0/">Again</a>'),
  '/1.xml.gz': gzipSync(web.buildUrlset(web.buildPageUrls(origin, 4000))),
  '/moved.xml': { status: 301, headers: { location: '/2.xml' } },
  '/2.xml': web.buildUrlset([{ loc: `${origin}/café?utm_source=x`, lastmod: '2026-08-01' }]),
});

const buildExpectedLinks = (origin) => [
  { url: `${origin}/page/0`, source: 'sitemap', title: 'Again' },
  ...web
    .buildPageUrls(origin, 4000)
    .slice(2)
    .map((url) => ({ url, source: 'sitemap' })),
  { url: `${origin}/caf%C3%A9`, source: 'sitemap', lastmod: '2026-08-01' },
  { url: `${origin}/contact`, source: 'page', title: 'Contact' },
];

const directory = createTempDirectory();
const sites = {};
let env;
let proxy;
let server;
beforeAll(async () => {
  const certificate = await makeCertificate(directory.path);
  env = certificate.env;
  sites.http = await web.startSite(buildRoutes);
  sites.https = await web.startSite(buildRoutes, { tls: certificate.tls });
  proxy = await startProxy({ username: 'user', password: 'pass' });
  const plans = JSON.stringify([{ name: 'Tiny', url: proxy.url }]);
  server = await startServer({ ...env, MAPMILL_PROXY_PLANS: plans });
});
afterAll(async () => {
  await Promise.all([server?.stop(), proxy.close(), sites.http.close(), sites.https.close()]);
  directory.remove();
});

const INTERFACES = {
  // In a process of its own, since Node reads its trusted authorities only at start.
  async library(origin, proxied) {
    const client = { allowNetworks: ['127.0.0.1/32'], proxy: proxied ? proxy.url : undefined };
    const script = `
      const [library, origin, client, options] = JSON.parse(process.argv[1]);
      const { CrawlerClient } = await import(library);
      console.log(JSON.stringify(await new CrawlerClient(client).map(origin, options)));`;
    const input = JSON.stringify([join(ROOT, LIBRARY), origin, client, OPTIONS]);
    const { stdout } = await promisify(execFile)(process.execPath, ['-e', script, input], {
      env: { ...getCleanEnvironment(), ...env },
    });
    return JSON.parse(stdout);
  },
  async command(origin, proxied) {
    const flags = [...buildConfigFlag(OPTIONS), ...(proxied ? ['--proxy', proxy.url] : [])];
    const result = await mapJson([origin, ...flags], { env });
    return { ...result, links: result.urls };
  },
  async server(origin, proxied) {
    const config = { ...OPTIONS, ...(proxied && { proxy: { type: 'Tiny' } }) };
    return (await server.api.map(origin, config)).result_data;
  },
};

describe.each(Object.keys(INTERFACES))('the %s returns the expected links', (name) => {
  test.each([
    ['http', false],
    ['http', true],
    ['https', false],
    ['https', true],
  ])('over %s, through a proxy: %s', async (scheme, proxied) => {
    const { origin } = sites[scheme];
    const proxiedBefore = proxy.requests().length;
    const result = await INTERFACES[name](origin, proxied);

    expect(result.links).toEqual(buildExpectedLinks(origin));
    expect(result).toMatchObject({ total: 4001, truncated: false, warnings: [] });
    expect(proxy.requests().length > proxiedBefore).toBe(proxied);
  });
});
